"""The tables that `mei evaluate` prints, from each system's summary."""

import re
from collections.abc import Iterator, Sequence

from rich.console import Console
from rich.table import Column, Table

from meicore.cli.output import literal
from meicore.evaluation.summary import Record, with_interval

_CONFUSIONS_SHOWN = 5


def render(summaries: Sequence[Record], setting: str) -> str:
    """The averages come last, where a terminal leaves them in view."""
    details = [table(summary) for summary in summaries for table in (_entities, _confusions)]
    console = Console(highlight=False)
    with console.capture() as captured:
        for table in (*details, _errors(summaries), _kinds(summaries), _coreference(summaries)):
            if table.row_count:
                console.print(table)
        console.print(_averages(summaries, setting))
    return captured.get()


def _entities(summary: Record) -> Table:
    table = _table(summary["model"], ["Document", "Entity"], ["Mentions", "Precision", "Recall", "F1"])
    document = None
    for row in summary["entities"]:
        title = literal("" if row["document"] == document else row["document"])
        scores = (f"{row[metric]:.1f}" for metric in ("precision", "recall", "f1"))
        table.add_row(title, literal(row["name"]), str(row["support"]), *scores)
        document = row["document"]
    return table


def _confusions(summary: Record) -> Table:
    table = _table(f"{summary['model']}: commonest confusions", ["Document", "Entity", "Taken for"], ["Times"])
    found = (confused for matrix in summary["confusion"] for confused in _off_diagonal(matrix))
    for *words, times in sorted(found, key=lambda confused: -confused[-1])[:_CONFUSIONS_SHOWN]:
        table.add_row(*(literal(str(word)) for word in words), str(times))
    return table


def _off_diagonal(matrix: Record) -> Iterator[tuple[str, str, str, int]]:
    names = matrix["names"][:-1]
    for row, truth in enumerate(names):
        for column, guess in enumerate(names):
            if row != column and (times := matrix["counts"][row][column]):
                yield matrix["document"], truth, guess, times


def _errors(summaries: Sequence[Record]) -> Table:
    table = _table("Errors", ["Model"], [re.sub("(?<=-)| ", "\n", type_) for type_ in summaries[0]["errors"]])
    for summary in summaries:
        table.add_row(literal(summary["model"]), *map(str, summary["errors"].values()))
    return table


def _kinds(summaries: Sequence[Record]) -> Table:
    table = _table("Gold mentions tagged rightly", ["Model", "Kind"], ["In narration", "In speech"])
    for summary in summaries:
        rows = summary["kinds"]
        for at, kind in enumerate(dict.fromkeys(row["kind"] for row in rows)):
            own = (row for row in rows if row["kind"] == kind)
            cells = (f"{row['accuracy']:.1f}% of {row['mentions']:,}" if row["mentions"] else "none" for row in own)
            table.add_row(literal("" if at else summary["model"]), kind, *cells)
    return table


def _coreference(summaries: Sequence[Record]) -> Table:
    table = _table("Full coreference, F1", ["Model"], ["Documents", "MUC", "B³", "CEAF", "CoNLL"])
    for summary in summaries:
        if scores := summary["coreference"]:
            figures = [*(scores[metric]["f1"] for metric in ("muc", "b_cubed", "ceaf")), scores["conll_f1"]]
            table.add_row(literal(summary["model"]), str(scores["documents"]), *(f"{f:.1f}" for f in figures))
    return table


def _averages(summaries: Sequence[Record], setting: str) -> Table:
    table = _table(setting, ["Model", "Gold"], ["Documents", "Macro-F1", "Micro-F1"])
    table.caption = "In brackets: the 95% bootstrap interval."
    for summary in summaries:
        overall = [("all", summary)] if len(summary["datasets"]) > 1 else []
        for dataset, row in [*summary["datasets"].items(), *overall]:
            scores = with_interval(row, "macro_f1"), with_interval(row, "micro_f1")
            table.add_row(literal(summary["model"]), literal(dataset), str(row["documents"]), *scores)
    return table


def _table(title: str, words: list[str], numbers: list[str]) -> Table:
    left = (Column(heading, overflow="fold") for heading in words)
    right = (Column(heading, justify="right", no_wrap=True) for heading in numbers)
    return Table(*left, *right, title=literal(title))
