"""The findings as plain data, and that data as Markdown tables."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from statistics import fmean

from meicore.evaluation.paper.plan import MAIN_ROWS, ROWS, Plan, Row
from meicore.evaluation.paper.runs import Findings, Timing
from meicore.evaluation.report import Result
from meicore.evaluation.summary import Record, average, caveat_records, error_counts, percent, with_interval
from meicore.evaluation.sweep import swing
from meicore.formats.files import printable

_MENTION_BOUNDS = (0, 100, 500, 1250, 2500, None)
_SCORE_TABLES = {
    "table_2": "Table 2: end to end",
    "table_4": "Table 4: long documents",
    "out_of_domain": "Out of domain, in the spirit of Table 3",
    "table_5": "Table 5: with gold mentions",
    "by_head": "By head word",
}
_TIMES = {
    "clustering": "Clustering",
    "plain_static": "Plain MEIRa-S",
    "plain_hybrid": "Plain MEIRa-H",
    "static": "MEIRa-S",
}


def as_data(plan: Plan, findings: Findings) -> Record:
    by_head = {key: [r._replace(by_head=True) for r in results] for key, results in findings.results.items()}
    everything = [result for row in MAIN_ROWS for dataset in plan.datasets for result in findings.results[row, dataset]]
    return {
        "table_2": _scores(findings.results, ROWS, plan.in_domain),
        "table_4": _scores(findings.results, ROWS, plan.long),
        "out_of_domain": _scores(findings.results, ROWS, plan.out_of_domain),
        "table_5": _scores(findings.with_gold_mentions, MAIN_ROWS, plan.in_domain),
        "by_head": _scores(by_head, MAIN_ROWS, list(plan.datasets)),
        "table_7": [
            {**_named(row), "errors": error_counts([r for name in plan.in_domain for r in findings.results[row, name]])}
            for row in MAIN_ROWS
        ],
        "clustering": {
            name: {"MUC": percent(s.muc.f1), "B³": percent(s.b_cubed.f1), "CEAF": percent(s.ceaf.f1)}
            | {"CoNLL": percent(s.conll_f1)}
            for name, s in findings.clustering.items()
        },
        "figure_3": list(_times(findings.timings)),
        "swing": {
            title: {model: percent(swing(frame)) for model, frame in frames.items()}
            for title, frames in findings.sweeps.items()
        },
        "caveats": caveat_records(everything),
    }


def as_markdown(data: Record) -> str:
    sections = [(title, _score_table(data[key])) for key, title in _SCORE_TABLES.items() if data[key]]
    sections += [
        ("Table 7: errors", _error_table(data["table_7"])),
        ("The baselines' clusterer: full coreference F1", _grid("Dataset", data["clustering"])),
        ("Figure 3: milliseconds to link a document", _time_table(data["figure_3"])),
        ("Figures 4 to 6: mean gap between an entity's best and worst F1", _grid("Story", data["swing"])),
    ]
    if data["caveats"]:
        lines = (f"- {_text(', '.join(record['documents']))}: {record['caveat']}\n" for record in data["caveats"])
        sections.append(("Caveats", "".join(lines)))
    return "\n".join(f"### {title}\n\n{body}" for title, body in sections)


def _scores(
    results: Mapping[tuple[Row, str], Sequence[Result]], rows: Sequence[Row], datasets: Sequence[str]
) -> list[Record]:
    return [
        {**_named(row), "datasets": {name: average(results[row, name]) for name in datasets}}
        for row in (rows if datasets else ())
    ]


def _named(row: Row) -> Record:
    return {"model": row.model, "label": row.label, "cast": row.cast}


def _times(timings: Sequence[Timing]) -> Iterator[Record]:
    for low, high in pairwise(_MENTION_BOUNDS):
        assert low is not None
        if own := [timing for timing in timings if low < timing.mentions <= (high or timing.mentions)]:
            means = {key: 1000 * fmean(getattr(timing, key) for timing in own) for key in _TIMES}
            yield {
                "mentions": f"{low + 1:,}–{high:,}" if high else f"over {low:,}",
                "documents": len(own),
                "milliseconds": {key: round(mean, 2) for key, mean in means.items()},
                "speed_up": round(means["clustering"] / means["plain_static"], 1),
            }


def _score_table(rows: Sequence[Record]) -> str:
    averages = {"macro_f1": "Macro-F1", "micro_f1": "Micro-F1"}
    header = ["Model", "Names", *(f"{name} {label}" for name in rows[0]["datasets"] for label in averages.values())]
    return _table(
        header,
        [
            [row["label"], row["cast"], *(with_interval(s, key) for s in row["datasets"].values() for key in averages)]
            for row in rows
        ],
    )


def _error_table(rows: Sequence[Record]) -> str:
    cells = [[row["label"], row["cast"], *row["errors"].values(), sum(row["errors"].values())] for row in rows]
    return _table(["Model", "Names", *rows[0]["errors"], "Total"], cells)


def _time_table(rows: Sequence[Record]) -> str:
    cells = [
        [
            row["mentions"],
            row["documents"],
            *(f"{ms:.1f}" for ms in row["milliseconds"].values()),
            f"{row['speed_up']}×",
        ]
        for row in rows
    ]
    return _table(["Mentions", "Documents", *_TIMES.values(), "Clustering ÷ plain MEIRa-S"], cells)


def _grid(corner: str, rows: Mapping[str, Mapping[str, float]]) -> str:
    cells = [[name, *(f"{figure:.1f}" for figure in figures.values())] for name, figures in rows.items()]
    return _table([corner, *next(iter(rows.values()))], cells)


def _table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    first, *rest = (f"| {' | '.join(_text(str(cell)) for cell in cells)} |\n" for cells in (header, *rows))
    return "".join([first, "|---" * len(header), "|\n", *rest])


def _text(words: str) -> str:
    """Titles come from files."""
    return re.sub(r"[\\|<>\[\]*`$]", r"\\\g<0>", printable(" ".join(words.split())))
