"""Arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

from meicore.errors import MeiError
from meicore.formats.outgoing import Format as Format  # noqa: PLC0414 (the commands take it from here)
from meicore.story import Story
from meicore.tagger import MODELS

DEFAULT_MODEL = "meira-h"
MODEL_HELP = f"{', '.join(MODELS)}, llm:MODEL, or a folder of weights."

StoryPath = Annotated[Path, typer.Argument(metavar="STORY", help="The file that holds the story.")]
ModelName = Annotated[str, typer.Option("--model", metavar="NAME", help=MODEL_HELP)]
Fast = Annotated[bool, typer.Option("--fast", help="Use the smaller encoder: quicker, and a little less accurate.")]
BaseUrl = Annotated[
    str | None, typer.Option("--base-url", metavar="URL", help="The OpenAI-compatible server that runs the LLM.")
]
Strategy = Annotated[str | None, typer.Option("--strategy", metavar="NAME", help="How to ask the LLM.")]
EncoderFolder = Annotated[
    Path | None,
    typer.Option("--encoder", metavar="FOLDER", help="Take the base encoder from here, and download nothing."),
]
CacheFolder = Annotated[
    Path | None, typer.Option("--cache", metavar="FOLDER", help="Keep readings here, so that nothing is read twice.")
]
OutputFormat = Annotated[
    Format | None, typer.Option("--format", "-f", case_sensitive=False, help="By default, the suffix of -o decides.")
]
OutputPath = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="PATH", help="Write here instead of to standard output.")
]


def choose_format(asked: Format | None, output: Path | None, default: Format) -> Format:
    suffix = output.suffix.lower() if output else ""
    if asked or not suffix:
        return asked or default
    if known := next((format_ for format_ in Format if suffix in (format_.suffix, f".{format_}")), None):
        return known
    endings = ", ".join(format_.suffix for format_ in Format)
    raise MeiError(f"No format is known for {output}. End the name in {endings}, or choose with -f.")


def open_story(path: Path) -> Story:
    from meicore.formats import read_story
    from meicore.formats.files import read_bytes

    return read_story(read_bytes(path), as_typed(path.name))


def as_typed(argument: str) -> str:
    """Under an ASCII locale, Python hands over an argument's UTF-8 bytes undecoded."""
    return argument.encode("utf-8", "surrogateescape").decode("utf-8", "replace")
