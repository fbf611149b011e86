"""`mei cast`: a story's major entities, as a file that `mei tag --cast` reads."""

from typing import Annotated

import typer

import meicore
from meicore.cli import options
from meicore.cli.options import Format
from meicore.cli.output import check_output, write_output
from meicore.cli.progress import progress_bar
from meicore.errors import MeiError
from meicore.readings import read_once
from meicore.story import Annotation
from meicore.tagger import DEFAULT_MODEL


def cast(
    story_path: options.StoryPath,
    model: options.ModelName = DEFAULT_MODEL,
    fast: options.Fast = False,
    encoder: options.EncoderFolder = None,
    format_: Annotated[
        Format | None,
        typer.Option("--format", "-f", case_sensitive=False, metavar="FORMAT", help="csv, or json, which keeps pins."),
    ] = None,
    output: options.OutputPath = None,
) -> None:
    """Suggest the story's major entities, as a table to edit and give to `mei tag --cast`."""
    from meicore.formats import cast as cast_table
    from meicore.formats import json

    format_ = options.choose_format(format_, output, Format.CSV)
    if format_ not in (Format.CSV, Format.JSON):
        raise MeiError(f"A cast cannot be written as {format_}. Choose csv or json.")
    check_output(output, [story_path])
    story = options.open_story(story_path)
    with progress_bar() as progress:
        loaded = meicore.load(model, fast=fast, encoder=encoder).model
        suggestions = loaded.suggest_cast(read_once(loaded, story, progress), progress)
    if not suggestions:
        raise MeiError("No entity stands out in this story. Name the ones that you want, with `mei tag -e NAME`.")
    untagged = Annotation(story, tuple(s.entity for s in suggestions), (), (), loaded.name, loaded.version)
    write_output(json.dumps(untagged) if format_ == Format.JSON else cast_table.dumps(suggestions), output)
