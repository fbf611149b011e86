"""`mei tag`: a story or a folder and a cast in, mentions out."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

import meicore
from meicore.cli import options
from meicore.cli.options import Format
from meicore.cli.output import check_output, notice, write_output
from meicore.cli.progress import progress_bar
from meicore.cli.terminal import show_highlighted
from meicore.cli.tokens import showing_tokens
from meicore.errors import MeiError
from meicore.formats.files import read_bytes
from meicore.story import Annotation, Entity, Story
from meicore.tagger import DEFAULT_MODEL, make_cast
from meicore.work import Work

_OPENING_CHARACTERS = 50
_FOR_A_FOLDER = "For a folder"


def tag(
    story_path: Annotated[
        Path | None, typer.Argument(metavar="STORY", help="A file, a folder of stories, or - for standard input.")
    ] = None,
    names: Annotated[
        list[str] | None,
        typer.Option("--entity", "-e", metavar="NAME", help="A name or a description. Repeat it for each entity."),
    ] = None,
    cast_path: Annotated[
        Path | None,
        typer.Option(
            "--cast",
            metavar="FILE",
            help="A name a line, or what `mei cast` writes. For a folder, also a table of story and name.",
        ),
    ] = None,
    narrator: Annotated[str | None, typer.Option(metavar="NAME", help='Who says "I" outside quotations.')] = None,
    model: options.ModelName = DEFAULT_MODEL,
    fast: options.Fast = False,
    base_url: options.BaseUrl = None,
    strategy: options.Strategy = None,
    encoder: options.EncoderFolder = None,
    format_: options.OutputFormat = None,
    output: options.OutputPath = None,
    workers: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Processes, which take the GPUs in turn.", rich_help_panel=_FOR_A_FOLDER),
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="A Dask cluster to work on.", rich_help_panel=_FOR_A_FOLDER)
    ] = None,
    summary: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="CSV or Parquet, in place of summary.csv.", rich_help_panel=_FOR_A_FOLDER),
    ] = None,
) -> None:
    """Find every mention of the chosen entities, or of the suggested cast when none is given."""
    from meicore.formats.outgoing import dumps

    names = [options.as_typed(name) for name in names or ()]
    narrator = None if narrator is None else options.as_typed(narrator)
    if story_path and story_path.is_dir():
        from meicore.cli.corpus import tag_folder
        from meicore.corpus.casts import CastChoice
        from meicore.corpus.worker import Setup

        setup = Setup(model, format_ or Format.JSON, fast, encoder, base_url, strategy)
        tag_folder(story_path, output, setup, CastChoice(cast_path, names, narrator), summary, workers, scheduler)
        return
    is_for_a_person = format_ is None and output is None and sys.stdout.isatty()
    format_ = options.choose_format(format_, output, Format.JSON)
    check_output(output, [story_path, cast_path])
    if story_path is None and sys.stdin.isatty():
        raise MeiError("There is no story to tag. Name a file or a folder, or pipe a story in.")
    story = options.open_story(story_path or options.STANDARD_STREAM)
    if workers or scheduler or summary:
        raise MeiError("--workers, --scheduler and --summary are for a folder of stories. Give one, or leave them out.")
    cast = _given_cast(names, cast_path, narrator, story)
    with progress_bar() as progress, showing_tokens():
        tagger = meicore.load(model, fast=fast, encoder=encoder, base_url=base_url, strategy=strategy)
        result = tagger.tag(story, cast, narrator, progress)
    if is_for_a_person:
        show_highlighted(result)
    else:
        write_output(dumps(Work(result), format_), output)
    _sum_up(result, suggested=cast is None)
    if result.untagged:
        _list_untagged(result)
        raise typer.Exit(1)


def _given_cast(names: list[str], path: Path | None, narrator: str | None, story: Story) -> Sequence[Entity] | None:
    from meicore.formats.cast import read_cast

    if not names and path is None:
        return None
    listed = read_cast(read_bytes(path), path.name, story) if path else ()
    return make_cast([*listed, *names], narrator)


def _sum_up(result: Annotation, *, suggested: bool) -> None:
    if suggested:
        notice(f"No cast was given, so the suggested one was used: {', '.join(e.name for e in result.entities)}.")
    for entity in () if result.untagged else result.unmatched:
        notice(
            f"Nothing in the story matched {entity.name!r}. "
            "Check the spelling, or try a name or description that the story uses; `mei cast` lists some."
        )
    notice(f"Mentions found: {len(result.mentions):,}.")


def _list_untagged(result: Annotation) -> None:
    notice("The model failed on these passages, so they are untagged, wholly or in part:")
    line = position = 0
    for start, end in result.untagged:
        line, position = line + result.text.count("\n", position, start), start
        opening = " ".join(result.text[start : min(end, start + _OPENING_CHARACTERS)].split())
        notice(f"  line {line + 1:,}, characters {start} to {end}: {opening}…")
    notice("The rest is written. Run the same command again to retry only these.")
