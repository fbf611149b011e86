"""Score pronouns inside quotations through whole novels: python benchmarks/whole_novels.py BOOK.json...

The books are from the Project Dialogism Novel Corpus. They label only some words, so only those words count.
"""

import json
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import typer

import meicore
from meicore import Annotation, Entity, Span, Story
from meicore.cli.progress import progress_bar
from meicore.evaluation.scores import Counts, macro_f1, micro_f1
from meicore.text.pronouns import Pronoun, pronoun_of

FEWEST_PRONOUNS = 30
MOST_MENTIONED, SUGGESTIONS = 10, 12
SINGULAR = {Pronoun.I, Pronoun.YOU, Pronoun.HE, Pronoun.SHE}


def gold_pronouns(book: dict[str, Any]) -> dict[Span, str]:
    """The singular pronouns that the corpus gives to exactly one character."""
    owners = defaultdict(set)
    for entity in book["entities"]:
        for start, end in entity["mentions"] + entity["first_person"]:
            if pronoun_of(book["text"][start:end]) in SINGULAR:
                owners[Span(start, end)].add(entity["name"])
    return {span: min(names) for span, names in owners.items() if len(names) == 1}


def cast_of(book: dict[str, Any], gold: dict[Span, str]) -> list[Entity]:
    counts = Counter(gold.values())
    major = [entity for entity in book["entities"] if counts[entity["name"]] >= FEWEST_PRONOUNS]
    return [Entity(entity["name"], aliases=tuple(entity["aliases"])) for entity in major]


def count(gold: dict[Span, str], tagged: Annotation, part: Span) -> list[Counts]:
    found = {mention.span: mention.entity for mention in tagged.mentions}
    pairs = [(name, found.get(span)) for span, name in gold.items() if part.contains(span)]
    right = Counter(name for name, guess in pairs if name == guess)
    wanted, guessed = Counter(name for name, _ in pairs), Counter(guess for _, guess in pairs)
    return [Counts(right[e.id], guessed[e.id] - right[e.id], wanted[e.id] - right[e.id]) for e in tagged.entities]


def report(gold: dict[Span, str], tagged: Annotation) -> str:
    length = len(tagged.text)
    whole = [count(gold, tagged, Span(0, length))]
    thirds = [micro_f1([count(gold, tagged, Span(n * length // 3, (n + 1) * length // 3))]) for n in range(3)]
    by_third = ", ".join(f"{100 * third:.1f}" for third in thirds)
    scores = f"Macro {100 * macro_f1(whole):.1f}, Micro {100 * micro_f1(whole):.1f} (by thirds: {by_third})"
    return f"{len(tagged.entities)} entities, {scores}"


def report_suggestions(book: dict[str, Any], gold: dict[Span, str], suggested: Annotation) -> str:
    """A suggestion stands for the character to whom most of its labelled pronouns belong."""
    ranked = sorted(book["entities"], key=lambda entity: -len(entity["mentions"] + entity["first_person"]))
    owners: dict[str | None, Counter[str]] = defaultdict(Counter)
    for mention in suggested.mentions:
        if mention.span in gold:
            owners[mention.entity][gold[mention.span]] += 1
    found = Counter(owners[e.id].most_common(1)[0][0] for e in suggested.entities[:SUGGESTIONS] if owners[e.id])
    missed = [entity["name"] for entity in ranked[:MOST_MENTIONED] if entity["name"] not in found]
    twice = [name for name, times in found.items() if times > 1]
    return f"of the top {MOST_MENTIONED}, the first {SUGGESTIONS} suggestions miss {missed}, and repeat {twice}"


def main(books: list[Path], model: str = "meira-h") -> None:
    tagger = meicore.load(model)
    for path in books:
        book = json.loads(path.read_bytes())
        gold = gold_pronouns(book)
        with progress_bar() as progress:
            tagged = tagger.tag(Story(book["text"]), cast_of(book, gold), progress=progress)
            suggested = tagger.tag(tagged.story, progress=progress)
        typer.echo(f"{path.stem}: {report(gold, tagged)}; {report_suggestions(book, gold, suggested)}")


if __name__ == "__main__":
    typer.run(main)
