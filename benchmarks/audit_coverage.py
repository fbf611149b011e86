"""How often an audit's 95% intervals hold the truth: python benchmarks/audit_coverage.py labels

Books are strung together from the model-labelled passages, whose main entities play a cast of twelve, and a simulated
tagger makes errors in them. With --gold and --tagged, a real tagger's errors on the pronouns that the Project
Dialogism Novel Corpus labels in a whole novel are audited too.
"""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import typer

from meicore.analysis.auditing import PASSAGE_CHARACTERS, SAMPLE_SIZE
from meicore.analysis.intervals import Tally, estimate
from meicore.analysis.prose import Array

CAST, PARTS_IN_A_SCENE, NOBODY = 12, 5, -1
SCENES_IN_A_BOOK = (8, 25, 60)


class Errors(NamedTuple):
    rate: float
    run: float
    """How many of an entity's successive mentions one error takes, on average."""


TAGGERS = {
    "scattered, 5%": Errors(0.05, 1),
    "scattered, 20%": Errors(0.2, 1),
    "runs of 4, 10%": Errors(0.1, 4),
    "runs of 12, 15%": Errors(0.15, 12),
}


class TaggedBook(NamedTuple):
    """For each mention: its offset, whose it is, and whom the tagger gave it to."""

    offsets: Array
    true: Array
    tagged: Array


def read_scenes(labels: Path) -> list[tuple[int, list[list[int]]]]:
    """Each passage's length, and the offsets of each entity's mentions, the most mentioned first."""
    records = (json.loads(path.read_bytes()) for path in sorted(labels.glob("*.json")))
    return [
        (r["end"] - r["start"], sorted(([start for start, _ in c] for c in r["clusters"]), key=len, reverse=True))
        for r in records
    ]


def simulated_book(
    scenes: list[tuple[int, list[list[int]]]], errors: Errors, random: np.random.Generator
) -> TaggedBook:
    fame = 1 / np.arange(1, CAST + 1) ** 1.5
    difficulty = random.lognormal(-0.125, 0.5, CAST + 1)
    rows, position = [], 0
    for scene in random.choice(len(scenes), random.choice(SCENES_IN_A_BOOK), replace=False):
        length, entities = scenes[scene]
        parts = random.choice(CAST, PARTS_IN_A_SCENE, replace=False, p=fame / fame.sum()).tolist()
        for number, offsets in enumerate(entities):
            true = parts[number] if number < PARTS_IN_A_SCENE else NOBODY
            rate = errors.rate * difficulty[true] * (0.5 if true == NOBODY else 1)
            tags = _mistagged(true, len(offsets), parts, Errors(rate, errors.run), random)
            rows += [(position + offset, true, tag) for offset, tag in zip(sorted(offsets), tags, strict=True)]
        position += length
    return TaggedBook(*np.array(rows).T)


def _mistagged(true: int, count: int, parts: list[int], errors: Errors, random: np.random.Generator) -> Array:
    tags = np.full(count, true)
    rivals = [part for part in (*parts, *[NOBODY] * len(parts)) if part != true]
    for start in np.flatnonzero(random.random(count) < errors.rate / errors.run):
        tags[start : start + random.geometric(1 / errors.run)] = random.choice(rivals)
    return tags


def real_book(gold: Path, tagged: Path) -> TaggedBook:
    from whole_novels import gold_pronouns

    from meicore.formats.json import loads

    answer, pronouns = loads(tagged.read_bytes()), gold_pronouns(json.loads(gold.read_bytes()))
    numbers = {entity.id: n for n, entity in enumerate(e for e in answer.entities if e.id in set(pronouns.values()))}
    tags = {mention.span: mention.entity for mention in answer.mentions}
    rows = [(at.start, numbers.get(name, NOBODY), numbers.get(tags.get(at), NOBODY)) for at, name in pronouns.items()]
    return TaggedBook(*np.array(rows).T)


def audits(book: TaggedBook, repeats: int, random: np.random.Generator, draws: int) -> Iterator[pd.DataFrame]:
    """For each audit, a row for each character who is in the book."""
    passages, cast = book.offsets // PASSAGE_CHARACTERS, max(book.true.max(), book.tagged.max()) + 1

    def counted(characters: Array, chosen: Array) -> Array:
        counts = np.zeros((passages.max() + 1, cast + 1), int)
        np.add.at(counts, (passages[chosen], characters[chosen]), 1)
        return counts[:, :cast]

    agree = book.true == book.tagged
    right, wrong, missed = counted(book.true, agree), counted(book.tagged, ~agree), counted(book.true, ~agree)
    count, tagged = (right + missed).sum(0), right + wrong
    truths = count, right.sum(0) / tagged.sum(0).clip(min=1), right.sum(0) / count.clip(min=1)
    for _ in range(repeats):
        sample = random.permutation(len(right))[:SAMPLE_SIZE]
        found = estimate(Tally(right[sample], wrong[sample], missed[sample]), tagged, draws)
        low, high = np.round(found.total.low), np.round(found.total.high)
        shares = zip(("precision", "recall"), found[1:], truths[1:], strict=True)
        columns = {"count": (low <= count) & (count <= high), "width": (high - low) / count.clip(min=1)}
        for name, (value, least, most), truth in shares:
            columns[name] = np.where(np.isnan(value), np.nan, (least <= truth) & (truth <= most))
        columns["major"] = tagged.sum(0) * SAMPLE_SIZE / len(right) >= 20
        yield pd.DataFrame(columns)[count > 0]


def simulate(labels: Path, books: int, repeats: int, seed: int, draws: int = 4_000) -> pd.DataFrame:
    scenes, random = read_scenes(labels), np.random.default_rng(seed)
    return pd.concat(
        frame.assign(tagger=name)
        for name, errors in TAGGERS.items()
        for _ in range(books)
        for frame in audits(simulated_book(scenes, errors, random), repeats, random, draws)
    )


def report(groups: Iterable[tuple[str, pd.DataFrame]]) -> str:
    rows = {
        name: {"intervals": len(part), **(100 * part[["count", "precision", "recall"]].mean()).round(1)}
        | {"median width, % of count": round(100 * part["width"].median())}
        for name, part in groups
    }
    return str(pd.DataFrame.from_dict(rows, orient="index").to_string())


def main(
    labels: Path, books: int = 60, repeats: int = 4, seed: int = 1, gold: Path | None = None, tagged: Path | None = None
) -> None:
    results = simulate(labels, books, repeats, seed)
    groups = [("all simulated", results), *results.groupby("tagger", sort=False)]
    groups += [("20+ tags expected", results[results["major"]]), ("fewer", results[~results["major"]])]
    if gold and tagged:
        real = audits(real_book(gold, tagged), books * repeats, np.random.default_rng(seed), 4_000)
        groups.append((f"real: {gold.stem}", pd.concat(real)))
    typer.echo(report(groups))


if __name__ == "__main__":
    typer.run(main)
