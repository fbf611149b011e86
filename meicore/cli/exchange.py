"""`mei import`, `export` and `revise`: move stories and work in and out of the library."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from meicore.cli import options
from meicore.cli.options import Format
from meicore.cli.output import check_output, error_in, listed, notice, write_output
from meicore.errors import MeiError
from meicore.formats.files import printable
from meicore.paths import data_home, database_files
from meicore.tagger import MAX_CAST

if TYPE_CHECKING:
    from meicore.store import StoryRecord
    from meicore.workspace import Workspace
    from meicore.workspace.versions import Version

Item = TypeVar("Item")
Title = Annotated[str, typer.Argument(metavar="TITLE", help="A story's title, a part of it, or #NUMBER.")]
_CHOICES_LISTED = 20


def import_(
    paths: Annotated[list[Path], typer.Argument(metavar="FILE", help="Stories, our JSON, CoNLL, CoNLL-U or brat.")],
    annotator: Annotated[
        str | None, typer.Option(metavar="NAME", help="Whose desk takes the work, whatever the files say.")
    ] = None,
    top: Annotated[
        int | None,
        typer.Option(min=1, max=MAX_CAST, metavar="K", help="How many of a corpus's clusters make the cast."),
    ] = None,
) -> None:
    """Add stories and annotators' work to the library. Nobody's work here is replaced, and nothing is added twice."""
    from meicore.formats.incoming import read_with_text

    failures = 0
    texts = {path.with_suffix(".txt") for path in paths if path.suffix.lower() == ".ann"}
    with open_workspace() as workspace:
        importer, at_work = workspace.importer(), workspace.annotators()[0].name
        others: set[str | None] = set()
        for path in (path for path in paths if path not in texts):
            name = options.as_typed(path.name)
            try:
                if path.is_dir():
                    raise MeiError(f"{path} is a folder. Name the files in it, as in {path / '*.json'}")
                outcomes = importer.add(read_with_text(path), name, annotator and options.as_typed(annotator), top)
            except MeiError as error:
                notice(error_in(name, error))
                failures += 1
                continue
            _print([line for o in outcomes for line in (f"{name}: {o.summary}", *(f"  {r}" for r in o.remarks))])
            others |= {outcome.annotator for outcome in outcomes} - {None, at_work}
    if others:
        notice(
            f"You are working as {at_work}. In the app, Compare shows the others’ work, and Settings switches to it."
        )
    if failures:
        raise typer.Exit(1)


def export(
    title: Title,
    annotator: Annotated[
        str | None, typer.Option(metavar="NAME", help="Whose desk. By default, that of the annotator at work.")
    ] = None,
    gold: Annotated[str | None, typer.Option(metavar="NAME", help="A saved gold version instead of a desk.")] = None,
    format_: options.OutputFormat = None,
    output: options.OutputPath = None,
) -> None:
    """Write an annotator's work on a story, or a gold version. Of the formats, only JSON loses nothing."""
    from meicore.formats.outgoing import dumps, unmarked_suggestions

    if annotator is not None and gold is not None:
        raise MeiError("Give --annotator or --gold, not both: a gold version has its own annotator.")
    format_ = options.choose_format(format_, output, Format.JSON)
    check_output(output, database_files())
    with open_workspace() as workspace:
        record = find_story(workspace, title)
        version = _version(workspace, record, annotator, gold)
        work = workspace.versions.work(record, version)
    write_output(dumps(work, format_), output)
    notice(f"Exported {'the gold' if version.gold else 'the desk of'} “{version.name}” for “{record.title}”.")
    if warning := unmarked_suggestions(work, format_):
        notice(f"{warning} --gold leaves them out.")


def revise(
    title: Title, path: Annotated[Path, typer.Argument(metavar="FILE", help="The corrected text, whole.")]
) -> None:
    """Correct a story's text, and carry everyone's work over to it. Lists what could not move."""
    corrected = options.open_story(path)
    with open_workspace() as workspace:
        record = find_story(workspace, title)
        notes = workspace.revise(record, corrected)
    _print([str(note) for note in notes])
    notice(f"“{record.title}” is corrected, and all work {'not listed ' if notes else ''}is carried over as it was.")


def open_workspace() -> closing[Workspace]:
    from meicore.workspace import Workspace

    return closing(Workspace(data_home()))


def _print(lines: Sequence[str]) -> None:
    write_output("".join(f"{printable(' '.join(line.splitlines()))}\n" for line in lines), None)


def find_story(workspace: Workspace, title: str) -> StoryRecord:
    records, title = workspace.stories(), options.as_typed(title)
    if not records:
        raise MeiError("The library is empty. Add a story with `mei import`, or set MEI_HOME to your data folder.")
    found = [record for record in records if title == f"#{record.id}"] or _called(title, records, lambda r: r.title)
    found = found or [record for record in records if title.casefold() in record.title.casefold()]
    if len(found) != 1:
        choices = listed([f"'#{record.id}' “{record.title}”" for record in found or records], _CHOICES_LISTED)
        raise MeiError(f"{'Several stories match' if found else 'No story matches'} “{title}”. Choose from {choices}.")
    return found[0]


def _version(workspace: Workspace, record: StoryRecord, annotator: str | None, gold: str | None) -> Version:
    """By default the annotator at work, unless theirs is an empty desk and somebody else's is not."""
    from meicore.workspace.versions import Version

    desks, golds = workspace.versions.desks(record), workspace.versions.golds(record)
    if (name := gold if gold is not None else annotator) is not None:
        found = _called(options.as_typed(name), desks if gold is None else golds, lambda version: version.name)
    else:
        own = Version(workspace.annotators()[0].name, workspace.desk(record).record)
        found = [own] if own in desks or not desks else desks
    if len(found) != 1:
        offered = [*(f"--annotator '{v.name}'" for v in desks), *(f"--gold '{v.name}'" for v in golds)]
        problem = "several annotators’ work" if found else f"no {'desk of' if gold is None else 'gold'} “{name}”"
        raise MeiError(
            f"“{record.title}” has {problem}. "
            + (f"Choose from {listed(offered, _CHOICES_LISTED)}." if offered else "Nobody has worked on it.")
        )
    return found[0]


def _called(name: str, items: Sequence[Item], name_of: Callable[[Item], str]) -> list[Item]:
    exact = [item for item in items if name_of(item) == name]
    return exact or [item for item in items if name_of(item).casefold() == name.casefold()]
