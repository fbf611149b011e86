"""Choose the thresholds of the coreference baselines on dev data, and measure their clusterer's CoNLL F1.

python benchmarks/clustering.py DATA/litbank/dev [--fast] [--cache FOLDER]
"""

from functools import partial
from itertools import product
from pathlib import Path
from unittest.mock import patch

import typer

import meicore
from meicore.baselines.clustering import FULL, Thresholds, mention_clusters
from meicore.baselines.coref import LEAST_LIKENESS, SEEDED, coref_fm, coref_id
from meicore.evaluation.coreference import ConllScores, clusters_of, conll_scores
from meicore.evaluation.corpus import read_gold
from meicore.evaluation.gold import MAJOR_ENTITIES, cast_for, gold_mentions
from meicore.evaluation.readings import read_for_scoring
from meicore.evaluation.scores import macro_f1, micro_f1, score

GRID = [Thresholds(*values) for values in product((0.2, 0.3, 0.4), (0.6, 0.7, 0.8, 0.9), (0.8, 0.9, 0.97))]
LIKENESSES = (0, 40, 50, 60, 70, 80, 90)


def main(gold: Path, fast: bool = False, cache: Path | None = None) -> None:
    model = meicore.load("coref-id", fast=fast).model
    documents = read_gold([gold], {}, MAJOR_ENTITIES)
    readings = [read_for_scoring(model, document.gold, cache=cache) for document in documents]

    def report(setting, in_use, figures):
        typer.echo(f"  {setting}: {' '.join(f'{100 * f:.1f}' for f in figures)}{' (in use)' * (setting == in_use)}")

    def averages(linker):
        with patch.object(model, "_linker", linker):
            for pinned in (True, False):
                counts = [
                    score(document.gold, model.link(reading, cast_for(document.gold, pinned=pinned))).values()
                    for document, reading in zip(documents, readings, strict=True)
                ]
                yield from (macro_f1(counts), micro_f1(counts))

    typer.echo("Clustering: MUC, B³, CEAF and CoNLL F1")
    wanted = [clusters_of(gold_mentions(document.full)) for document in documents]
    for thresholds in GRID:
        total = sum(map(conll_scores, wanted, (mention_clusters(r, thresholds) for r in readings)), ConllScores())
        report(thresholds, FULL, (total.muc.f1, total.b_cubed.f1, total.ceaf.f1, total.conll_f1))
    typer.echo("Coref-ID: Macro-F1 and Micro-F1, pinned and then typed")
    for thresholds in GRID:
        report(thresholds, SEEDED, averages(partial(coref_id, thresholds=thresholds)))
    typer.echo("Coref-FM: the same, by the least likeness")
    for likeness in LIKENESSES:
        report(likeness, LEAST_LIKENESS, averages(partial(coref_fm, least_likeness=likeness)))


if __name__ == "__main__":
    typer.run(main)
