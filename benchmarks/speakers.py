"""Score speakers and addressees as the Explore page shows them.

    python benchmarks/speakers.py litbank DATA dev
    python benchmarks/speakers.py dialogue DATA/dialogue/*.json --readings FOLDER

A gold quotation is looked up by its middle, and one that was not found as a quotation counts as wrong.
"""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import typer

import meicore
from meicore import Annotation, Entity, Span, Story
from meicore.analysis import index
from meicore.analysis.voices import containing
from meicore.cli.progress import progress_bar
from meicore.evaluation.gold import MAJOR_ENTITIES, closest_span
from meicore.formats.json import loads
from meicore.formats.naming import designative_phrase
from meicore.training.corpora import litbank_examples

FEWEST_QUOTATIONS = 10
"""Whoever speaks less in a whole novel is left out of its cast, and is right as someone else."""

commands = typer.Typer(add_completion=False)


def voices_at(tagged: Annotation, spans: Sequence[Span]) -> list[tuple[str | None, str | None] | None]:
    """The ids of each quotation's speaker and addressee, or None if it was not found."""
    book = index(tagged)
    ids = [*(character.id for character in book.characters), None]
    voices = [
        (ids[speaker], ids[addressee]) for speaker, addressee in book.quotations[["speaker", "addressee"]].tolist()
    ]
    return [[*voices, None][containing(book.quotations, (start + end) // 2)] for start, end in spans]


def share(hits: Sequence[bool]) -> str:
    return f"{100 * sum(hits) / len(hits):.1f}% of {len(hits):,}"


@commands.command()
def litbank(data: Path, split: str, model: str = "meira-h") -> None:
    """The cast is whoever speaks and the five most mentioned entities, pinned or typed as in `mei evaluate`."""
    linker, hits = meicore.load(model).model, {"pinned": [], "typed": [], "found": []}
    for example in (example for example in litbank_examples(data, split) if example.speakers):
        major = sorted(range(len(example.clusters)), key=lambda number: -len(example.clusters[number]))
        reading, casts = linker.read(Story(example.text)), {"pinned": [], "typed": []}
        for number in dict.fromkeys([*major[:MAJOR_ENTITIES], *example.speakers.values()]):
            wordings = {span: example.text[span.start : span.end] for span in example.clusters[number]}
            name = designative_phrase(list(wordings.values()))
            casts["pinned"].append(Entity(name, str(number), pins=(closest_span(name, wordings),)))
            casts["typed"].append(Entity(name, str(number)))
        for way, cast in casts.items():
            found = voices_at(linker.link(reading, cast), list(example.speakers))
            hits[way] += [
                bool(v) and v[0] == str(gold) for v, gold in zip(found, example.speakers.values(), strict=True)
            ]
        hits["found"] += map(bool, found)
    for way, results in hits.items():
        typer.echo(f"{way}: {share(results)}")


@commands.command()
def dialogue(
    books: list[Path], model: str = "meira-h", readings: Path | None = None, tagged: Path | None = None
) -> None:
    """Books of the Project Dialogism Novel Corpus. --tagged scores one against our JSON, whose ids are its names."""
    for path in books:
        book = json.loads(path.read_bytes())
        answer = loads(tagged.read_bytes()) if tagged else tag(book, model, readings and readings / path.stem)
        cast, quotes = {entity.id for entity in answer.entities}, book["quotes"]
        found = voices_at(answer, [Span(*quote["spans"][0]) for quote in quotes])
        speakers, addressees = [], []
        for voices, quote in zip(found, quotes, strict=True):
            speakers.append(bool(voices) and voices[0] == (quote["speaker"] if quote["speaker"] in cast else None))
            if quote["addressees"]:
                gold = {name if name in cast else None for name in quote["addressees"]}
                addressees.append((bool(voices) and voices[1] in gold, speakers[-1]))
        typer.echo(
            f"{path.stem}, cast of {len(cast)}: speaker {share(speakers)}; "
            f"addressee {share([hit for hit, _ in addressees])}, "
            f"and where the speaker is right {share([hit for hit, is_right in addressees if is_right])}"
        )


def tag(book: dict[str, Any], model: str, folder: Path | None) -> Annotation:
    spoken = Counter(quote["speaker"] for quote in book["quotes"])
    speakers = [entity for entity in book["entities"] if spoken[entity["name"]] >= FEWEST_QUOTATIONS]
    linker = meicore.load(model).model
    with progress_bar() as progress:
        reading = linker.read(Story(book["text"]), progress, folder=folder)
        return linker.link(
            reading, [Entity(e["name"], aliases=tuple(e["aliases"])) for e in speakers], progress=progress
        )


if __name__ == "__main__":
    commands()
