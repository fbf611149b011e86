"""`mei search`: a character's mentions in context."""

from __future__ import annotations

import re
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from meicore.cli import options
from meicore.cli.exchange import open_workspace
from meicore.cli.options import as_typed
from meicore.cli.output import check_output, notice, write_output
from meicore.cli.progress import progress_bar
from meicore.errors import MeiError
from meicore.evaluation.kinds import Kind
from meicore.formats.files import printable
from meicore.paths import database_files

if TYPE_CHECKING:
    import pandas as pd

    from meicore.analysis import Query
    from meicore.analysis.lines import Lines

_TEXT_CONTEXT, _TABLE_CONTEXT, _WIDEST_MENTION = 45, 70, 16


class Form(StrEnum):
    TEXT = "text"
    CSV = "csv"
    XLSX = "xlsx"


def _option(help_: str, *names: str, **settings: Any) -> Any:
    return typer.Option(*names, help=help_, **settings)


def search(
    entity: Annotated[str, _option("The character: a name, or a part of one.", "--entity", "-e", metavar="NAME")],
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="TAGGED", help="JSON from `mei tag`, or folders of it. With none, the library."),
    ] = None,
    chapters: Annotated[str | None, _option("A chapter's number, or a range such as 3-7.", metavar="RANGE")] = None,
    kind: Annotated[list[Kind] | None, _option("Only mentions of this kind. It may be repeated.")] = None,
    place: Annotated[Literal["speech", "narration"] | None, _option("Only in one of these.", "--in")] = None,
    speaker: Annotated[str | None, _option("Only in this character's speech.", metavar="NAME")] = None,
    checked: Annotated[bool | None, _option("Only those checked, or not.", "--checked/--unchecked")] = None,
    min_confidence: Annotated[float, _option("Checked mentions count as 1.", min=0, max=1, metavar="P")] = 0,
    max_confidence: Annotated[float, _option("For finding doubtful ones.", min=0, max=1, metavar="P")] = 1,
    near: Annotated[
        str, _option("A word or phrase nearby. Commas part choices; * is any letters.", metavar="TEXT")
    ] = "",
    company: Annotated[str | None, _option("Another character nearby.", "--with", metavar="NAME")] = None,
    within: Annotated[str, _option("Nearby is so many words, paragraph, or chapter.", metavar="REACH")] = "10",
    sort: Annotated[Literal["story", "left", "right", "confidence"], _option("The order of the lines.")] = "story",
    context: Annotated[int | None, _option("Characters on each side.", min=0, max=5_000, metavar="N")] = None,
    form: Annotated[
        Form | None, _option("By default, the suffix of -o decides.", "--format", "-f", case_sensitive=False)
    ] = None,
    output: options.OutputPath = None,
) -> None:
    """Show every mention of a character in context, pronouns included, in tagged files or the whole library."""
    files, form = _files(paths or []), form or _form_of(output)
    check_output(output, files or database_files())
    filters: dict[str, Any] = {"chapters": _range(chapters), "kinds": kind or (), "place": place, "checked": checked}
    filters |= {"speaker": speaker and as_typed(speaker), "company": company and as_typed(company), "sort": sort}
    filters |= {"near": as_typed(near), "within": int(within) if within.isdecimal() else within}

    from meicore.analysis import Query

    query = Query(as_typed(entity), confidence=(min_confidence, max_confidence), **filters)
    lines = _in_files(files, query) if files else _in_library(query)
    usual = _TEXT_CONTEXT if form == Form.TEXT else _TABLE_CONTEXT
    frame = lines.to_pandas(usual if context is None else context)
    write_output(_written(frame, form, to_file=output is not None, of_one_story=len(files) == 1), output)
    unchecked = len(frame) - frame["checked"].sum()
    estimate = f" {unchecked:,} unchecked, and so the model’s estimate." if unchecked else ""
    notice(f"Mentions found: {len(frame):,}.{estimate}")


def _files(paths: list[Path]) -> list[Path]:
    files = []
    for path in paths:
        inside = _tagged_in(path) if path.is_dir() else [path]
        if not inside:
            raise MeiError(f"{path} holds no .json files. Give the folder that `mei tag` wrote to.")
        files += inside
    return list({file.resolve(): file for file in files}.values())


def _tagged_in(folder: Path) -> list[Path]:
    """`mei tag` keeps a corpus's subfolders. What is hidden is not a story."""
    found = (file for file in sorted(folder.rglob("*")) if file.suffix.lower() == ".json" and file.is_file())
    return [file for file in found if not any(part.startswith(".") for part in file.relative_to(folder).parts)]


def _form_of(output: Path | None) -> Form:
    suffix = output.suffix.lower() if output else ""
    if suffix not in ("", ".txt", ".csv", ".xlsx"):
        raise MeiError(f"No format is known for {output}. End the name in .txt, .csv or .xlsx, or choose with -f.")
    return Form.TEXT if suffix in ("", ".txt") else Form(suffix[1:])


def _range(chapters: str | None) -> tuple[int, int] | None:
    if chapters is None:
        return None
    if not (match := re.fullmatch(r"\s*(\d{1,6})(?:\s*[-–]\s*(\d{1,6}))?\s*", chapters)):
        raise MeiError(f"“{chapters}” is no range of chapters. Give a number, or two such as 3-7.")
    return int(match[1]), int(match[2] or match[1])


def _in_files(files: list[Path], query: Query) -> Lines:
    from meicore.analysis import search
    from meicore.cli.indexed import index_files

    with progress_bar() as bar:
        books = index_files(files, bar)
    return search(books, query.in_full([book.characters for book in books]))


def _in_library(query: Query) -> Lines:
    from meicore.workspace.exploring import Explorer

    with open_workspace() as workspace, progress_bar() as bar:
        explorer = Explorer(workspace)
        if not explorer.casts(bar):
            raise MeiError("The library has no tagged story. Give files from `mei tag`, or add some with `mei import`.")
        return explorer.search(query)


def _written(frame: pd.DataFrame, form: Form, *, to_file: bool, of_one_story: bool) -> str | bytes:
    from meicore.formats.tables import table_bytes, table_csv

    if form == Form.TEXT:
        return _aligned(frame, frame["chapter"] if of_one_story else frame["story"] + ", " + frame["chapter"])
    if form == Form.XLSX:
        return table_bytes(frame, "xlsx")
    # A byte-order mark is for Excel, and would only trouble the next command in a pipe.
    return table_bytes(frame, "csv") if to_file else table_csv(frame)


def _aligned(frame: pd.DataFrame, places: pd.Series[str]) -> str:
    place, left, middle = (max(map(len, column), default=0) for column in (places, frame["left"], frame["mention"]))
    middle = min(middle, _WIDEST_MENTION) + 2
    return "".join(
        printable(f"{' '.join(at.split()):<{place}}  {row.left:>{left}} {f'[{row.mention}]':<{middle}} {row.right}")
        + "\n"
        for at, row in zip(places, frame.itertuples(), strict=True)
    )
