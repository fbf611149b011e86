"""Run every model on every document of a plan. A document is encoded once, and once more for gold mentions."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from timeit import repeat
from typing import NamedTuple

import pandas as pd

from meicore.baselines import LINKERS, load_baseline
from meicore.baselines.clustering import cluster, mention_clusters
from meicore.baselines.plain import link_hybrid, link_static
from meicore.baselines.task import detected, set_task
from meicore.evaluation.coreference import ConllScores, score_clusters
from meicore.evaluation.corpus import GoldDocument
from meicore.evaluation.gold import cast_for, gold_spans
from meicore.evaluation.paper.plan import MAIN_ROWS, ROWS, Plan, Row
from meicore.evaluation.report import Result, run
from meicore.evaluation.sweep import sweep
from meicore.meira.model import Meira, Reader
from meicore.meira.nodes import SPEAKER
from meicore.meira.reading import MeiraReading
from meicore.meira.shelf import Shelf
from meicore.model import Model, Progress, about
from meicore.readings import reading_folder

_STAGE = "Scoring documents"
_TIMED_RUNS = 3


class Timing(NamedTuple):
    """Seconds to link one document."""

    mentions: int
    clustering: float
    plain_static: float
    plain_hybrid: float
    static: float


@dataclass
class Findings:
    results: dict[tuple[Row, str], list[Result]] = field(default_factory=lambda: defaultdict(list))
    """By row and dataset."""
    with_gold_mentions: dict[tuple[Row, str], list[Result]] = field(default_factory=lambda: defaultdict(list))
    clustering: dict[str, ConllScores] = field(default_factory=lambda: defaultdict(ConllScores))
    timings: list[Timing] = field(default_factory=list)
    sweeps: dict[str, dict[str, pd.DataFrame]] = field(default_factory=dict)
    """By document and model."""


class Runner:
    def __init__(self, reader: Reader, cache: Path, progress: Progress) -> None:
        self._reader, self._cache, self._progress = reader, cache, progress
        self._meira = Meira("meira-h", reader, hybrid=True)
        self._models: dict[str, Model] = {kind: load_baseline(kind, kind, reader) for kind in (*LINKERS, "names")}
        self._models |= {"meira-h": self._meira, "meira-s": Meira("meira-s", reader, hybrid=False)}

    def run(self, plan: Plan) -> Findings:
        findings = Findings()
        everything = [(dataset, document) for dataset, documents in plan.datasets.items() for document in documents]
        for done, (dataset, document) in enumerate(everything):
            self._progress(_STAGE, done, len(everything))
            reading = self._score(document, dataset, findings)
            if dataset not in plan.out_of_domain:
                findings.timings.append(self._time(document, reading))
            if document in plan.drawn:
                findings.sweeps[document.gold.story.title] = {
                    name: sweep(self._models[name], reading, document.gold, pinned=True)
                    for name in ("meira-h", "meira-h-plain")
                }
            if dataset in plan.in_domain:
                given = self._read_gold_mentions(document)
                for row in MAIN_ROWS:
                    findings.with_gold_mentions[row, dataset].append(self._run(row, given, document))
        self._progress(_STAGE, len(everything), len(everything))
        return findings

    def _score(self, document: GoldDocument, dataset: str, findings: Findings) -> MeiraReading:
        story = document.gold.story
        folder = reading_folder(self._cache, story, self._meira.reader)
        reading = self._meira.read(story, about(story.title, self._progress), folder=folder)
        for row in ROWS:
            findings.results[row, dataset].append(self._run(row, reading, document))
        findings.clustering[dataset] += score_clusters(document.full or document.gold, mention_clusters(reading))
        return reading

    def _run(self, row: Row, reading: MeiraReading, document: GoldDocument) -> Result:
        return run(self._models[row.model], reading, document, pinned=row.pinned)

    def _read_gold_mentions(self, document: GoldDocument) -> MeiraReading:
        """A model keeps no reading of given spans, so it is kept here."""
        story, spans = document.gold.story, gold_spans(document.gold)
        shelf = Shelf(story, reading_folder(self._cache, story, f"{self._meira.reader} {spans}"))
        if not (reading := shelf.whole()):
            shelf.finish(reading := self._meira.read(story, self._progress, spans=spans))
        return reading

    def _time(self, document: GoldDocument, reading: MeiraReading) -> Timing:
        """As in the paper, from detected mentions and the entities' vectors. The last is all of MEIRa-S's linking."""
        cast, rows = cast_for(document.gold, pinned=True), slice(0, len(reading))
        task = set_task(self._reader.study(reading), self._reader.weights.network, cast)
        return Timing(
            int((detected(reading, rows) & (reading.nodes.kind != SPEAKER)).sum()),
            _seconds(lambda: cluster(reading, rows)),
            _seconds(lambda: link_static(task)),
            _seconds(lambda: link_hybrid(task)),
            _seconds(lambda: self._models["meira-s"].link(replace(reading), cast)),  # a copy has no kept verdicts
        )


def _seconds(work: Callable[[], object]) -> float:
    return min(repeat(work, number=1, repeat=_TIMED_RUNS))
