"""Arguments and options that several commands take."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from meicore.errors import MeiError
from meicore.formats.outgoing import Format as Format  # noqa: PLC0414 (the commands take it from here)
from meicore.story import Story
from meicore.tagger import MODELS

STANDARD_STREAM = Path("-")
_FOR_AN_LLM = "For an LLM"
MODEL_HELP = f"{', '.join(MODELS)}, llm:MODEL, or a folder of weights."

StoryPath = Annotated[
    Path, typer.Argument(metavar="STORY", help="The file that holds the story, or - for standard input.")
]
ModelName = Annotated[str, typer.Option("--model", metavar="NAME", help=MODEL_HELP)]
Fast = Annotated[bool, typer.Option("--fast", help="Use the smaller encoder: quicker, and a little less accurate.")]
BaseUrl = Annotated[
    str | None,
    typer.Option(
        "--base-url", metavar="URL", help="The OpenAI-compatible server that runs the LLM.", rich_help_panel=_FOR_AN_LLM
    ),
]
Strategy = Annotated[
    str | None,
    typer.Option(
        "--strategy", metavar="NAME", help="How to ask it, such as choice or words.", rich_help_panel=_FOR_AN_LLM
    ),
]
EncoderFolder = Annotated[
    Path | None,
    typer.Option("--encoder", metavar="FOLDER", help="Take the base encoder from here, and download nothing."),
]
CacheFolder = Annotated[
    Path | None, typer.Option("--cache", metavar="FOLDER", help="Keep readings here, so that nothing is read twice.")
]
OutputFormat = Annotated[
    Format | None,
    typer.Option(
        "--format",
        "-f",
        case_sensitive=False,
        metavar="FORMAT",
        help=f"{', '.join(Format)}. By default, the suffix of -o decides.",
    ),
]
OutputPath = Annotated[
    Path | None,
    typer.Option(
        "--output",
        "-o",
        metavar="PATH",
        callback=lambda path: None if path == STANDARD_STREAM else path,
        help="Write here instead of to standard output.",
    ),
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
    from meicore.formats.files import MAX_FILE_BYTES, read_bytes

    if path == STANDARD_STREAM:
        return read_story(sys.stdin.buffer.read(MAX_FILE_BYTES + 1), "Standard input")
    return read_story(read_bytes(path), as_typed(path.name))


def as_typed(argument: str) -> str:
    """Under an ASCII locale, Python hands over an argument's UTF-8 bytes undecoded."""
    return argument.encode("utf-8", "surrogateescape").decode("utf-8", "replace")
