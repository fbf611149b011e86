"""Score models on the dev documents: python benchmarks/dev_scores.py DATA --model A --model B [--parts]

Each row after the first gives its gain over the first, with a 95% interval from resampling the documents.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any
from unittest.mock import patch

import numpy as np
import torch
import typer

import meicore
from meicore import Annotation, Story
from meicore.evaluation.bootstrap import RESAMPLES
from meicore.evaluation.gold import cast_for, major_entities, with_cast
from meicore.evaluation.readings import read_for_scoring
from meicore.evaluation.scores import Counts, macro_f1, micro_f1, score
from meicore.formats.clusters import full_coreference
from meicore.formats.naming import is_pro_form
from meicore.meira import claims, conversation, study
from meicore.meira.model import _shared_reader
from meicore.story import NARRATOR_NAME
from meicore.training.corpora import labelled_examples, litbank_examples

Scored = list[list[Counts]]


def dev_gold(data: Path, labels: Path = Path("labels")) -> list[Annotation]:
    """LitBank's dev split and ours. An entity with no wording but `we` or `they` cannot be typed, and is left out.

    Each story's title is its source.
    """
    golds = []
    sources = {"LitBank": litbank_examples(data, "dev"), "Model-labelled": labelled_examples(labels, data, "dev")}
    for source, example in ((source, example) for source, examples in sources.items() for example in examples):
        spans = ((span, str(number)) for number, cluster in enumerate(example.clusters) for span in cluster)
        gold = major_entities(full_coreference(Story(example.text, source), spans))
        golds.append(with_cast(gold, [e for e in gold.entities if e.name == NARRATOR_NAME or not is_pro_form(e.name)]))
    return golds


def without_each_part() -> Iterator[tuple[str, AbstractContextManager[Any]]]:
    """The referee is not trained again without the part."""

    def cast_only(*arguments: Any) -> claims.Claims:
        staked = claims.stake_claims(*arguments)
        return replace(staked, rows=staked.rows[staked.rows[:, 1] < staked.cast_size])

    votes = conversation.Conversation.votes
    yield "hidden rivals", patch.object(study, "stake_claims", cast_only)
    yield "the second pass", patch.object(study, "find_mergers", lambda *_: {})
    yield "turn-taking", patch.object(conversation.Conversation, "votes", lambda *a: torch.zeros_like(votes(*a)))


def pinned_typed_and_alone(name: str, golds: list[Annotation]) -> tuple[Scored, Scored, Scored]:
    _shared_reader.cache_clear()  # or its kept verdicts would hide a missing part
    model, pinned, typed, alone = meicore.load(name).model, [], [], []
    for gold in golds:
        reading, cast = read_for_scoring(model, gold), cast_for(gold, pinned=False)
        pinned.append(list(score(gold, model.link(reading, cast_for(gold, pinned=True))).values()))
        typed.append(list(score(gold, model.link(reading, cast)).values()))
        alone.append([score(gold, model.link(reading, [entity]))[entity.id] for entity in cast])
    return pinned, typed, alone


def gain(ours: tuple[Scored, ...], theirs: tuple[Scored, ...]) -> str:
    """In Macro-F1, as the mean of the three ways of asking."""
    totals = [np.array([[sum(e.f1 for e in doc) for doc in mode] for mode in side]).mean(0) for side in (ours, theirs)]
    gains, sizes = 100 * (totals[0] - totals[1]), np.array([len(document) for document in ours[0]])
    draws = np.random.default_rng(0).integers(len(sizes), size=(RESAMPLES, len(sizes)))
    low, high = np.quantile(gains[draws].sum(1) / sizes[draws].sum(1), [0.025, 0.975])
    return f"{gains.sum() / sizes.sum():+.1f} ({low:+.1f} to {high:+.1f})"


def main(
    data: Path,
    models: Annotated[list[str], typer.Option("--model")],
    parts: Annotated[bool, typer.Option(help="Also score the first model without each part of the linker.")] = False,
) -> None:
    golds, first = dev_gold(data), None
    runs: list[tuple[str, str, AbstractContextManager[Any]]] = [(name, name, nullcontext()) for name in models]
    runs += [(f"Without {part}", models[0], change) for part, change in without_each_part() if parts]
    typer.echo(f"{len(golds)} documents, {sum(len(gold.entities) for gold in golds)} entities")
    for label, name, change in runs:
        with change:
            scored = pinned_typed_and_alone(name, golds)
        cells = [f"{100 * macro_f1(mode):.1f} / {100 * micro_f1(mode):.1f}" for mode in scored]
        typer.echo(f"| {label} | {' | '.join(cells)} | {gain(scored, first) if first else ''} |")
        first = first or scored


if __name__ == "__main__":
    typer.run(main)
