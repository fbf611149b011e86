"""The `mei` command. Slow imports wait inside the commands, so that help and errors come at once."""

import gc
from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup

from meicore.cli.app import app
from meicore.cli.backup import backup, restore
from meicore.cli.benchmark import benchmark
from meicore.cli.cast import cast
from meicore.cli.compare_prompts import compare_prompts
from meicore.cli.download import download
from meicore.cli.evaluate import evaluate
from meicore.cli.exchange import export, import_, revise
from meicore.cli.output import notice
from meicore.cli.reproduce import reproduce
from meicore.cli.search import search
from meicore.cli.tag import tag
from meicore.cli.train import train
from meicore.errors import MeiError


def _bare_flags(parameters: list[Any]) -> list[Any]:
    """Typer would show `--fast <bool>`, as if it took a value."""
    for parameter in parameters:
        if getattr(parameter, "is_flag", False):
            parameter.metavar = ""
    return parameters


class _Command(TyperCommand):
    def get_params(self, ctx: Any) -> list[Any]:
        return _bare_flags(super().get_params(ctx))


class _Commands(TyperGroup):
    def get_params(self, ctx: Any) -> list[Any]:
        return _bare_flags(super().get_params(ctx))

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except MeiError as error:
            notice(f"Error: {error}")
            raise typer.Exit(1) from None


mei = typer.Typer(
    cls=_Commands,
    help="Find, correct and score every mention of chosen characters in a story.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
_TAGGING = (app, tag, cast, search, download, benchmark)
_RESEARCH = (evaluate, reproduce, compare_prompts, train)
_LIBRARY = (import_, export, revise, backup, restore)
for panel, commands in (("Tagging", _TAGGING), ("Scoring and training", _RESEARCH), ("The app's library", _LIBRARY)):
    for command in commands:
        mei.command(command.__name__.rstrip("_").replace("_", "-"), cls=_Command, rich_help_panel=panel)(command)


def main() -> None:
    # Importing torch makes millions of lasting objects. Searching them for garbage would add a second to every run.
    gc.set_threshold(100_000)
    try:
        mei(prog_name="mei")
    finally:
        gc.freeze()
