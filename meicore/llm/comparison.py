"""Score one LLM under every prompt: Tables 5 and 6 of the MEI paper, and full coreference by CoNLL F1."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from meicore.evaluation.coreference import ConllScores, score_clusters
from meicore.evaluation.corpus import GoldDocument
from meicore.evaluation.gold import cast_for, gold_mentions
from meicore.evaluation.scores import Counts, macro_f1, micro_f1, score
from meicore.llm.model import Llm
from meicore.model import Model, Progress, Reading, about
from meicore.story import Span

TABLE_5, TABLE_6, COREFERENCE = "Table 5: gold mentions", "Table 6: end to end", "Full coreference"


class Trial(NamedTuple):
    table: str
    label: str
    strategy: str | None
    """None for MEIRa alone."""
    gold_mentions: bool = False


TRIALS = (
    Trial(TABLE_5, "MEIRa-H", None, gold_mentions=True),
    Trial(TABLE_5, "Linking prompt", "link", gold_mentions=True),
    Trial(TABLE_5, "Multiple choice", "choice", gold_mentions=True),
    Trial(TABLE_6, "MEIRa-H", None),
    Trial(TABLE_6, "Linking, MEIRa's mentions", "link"),
    Trial(TABLE_6, "Single prompt", "single"),
    Trial(TABLE_6, "Two-stage prompt", "words"),
    Trial(TABLE_6, "Word-level + spaCy", "words-spacy"),
    Trial(TABLE_6, "Multiple choice", "choice"),
)
COREFERENCE_TRIALS = (
    Trial(TABLE_6, "Coreference, mapped", "coref"),
    Trial(COREFERENCE, "Document, gold mentions", "coref", gold_mentions=True),
    Trial(COREFERENCE, "Document, LLM's mentions", "coref"),
    Trial(COREFERENCE, "Questions, gold mentions", "coref-qa", gold_mentions=True),
    Trial(COREFERENCE, "Questions, LLM's mentions", "coref-qa"),
)


@dataclass
class _Tally:
    trial: Trial
    model: Model
    counts: dict[str, list[list[Counts]]] = field(default_factory=lambda: defaultdict(list))
    conll: dict[str, ConllScores] = field(default_factory=lambda: defaultdict(ConllScores))
    output_tokens: int = 0
    untagged: int = 0

    def add(self, document: GoldDocument, reading: Reading, progress: Progress, *, pinned: bool) -> None:
        model, gold = self.model, document.gold
        if self.trial.table == COREFERENCE:
            assert isinstance(model, Llm)
            tags, failed = model.cluster(reading, progress)
            found: dict[int, list[Span]] = defaultdict(list)
            for span, cluster in tags:
                found[cluster].append(span)
            self.conll[document.dataset] += score_clusters(document.full or gold, found.values())
        else:
            result = model.link(reading, cast_for(gold, pinned=pinned), progress=progress)
            self.counts[document.dataset].append(list(score(gold, result).values()))
            failed = list(result.untagged)
        self.untagged += len(failed)
        if isinstance(model, Llm):
            self.output_tokens += model.usage.output_tokens + model.usage.reused_output_tokens

    def row(self) -> dict[str, Any]:
        scores = {name: {"macro_f1": macro_f1(c), "micro_f1": micro_f1(c)} for name, c in self.counts.items()}
        scores |= {name: {"conll_f1": conll.conll_f1} for name, conll in self.conll.items()}
        datasets = {name: {key: round(100 * f1, 2) for key, f1 in row.items()} for name, row in scores.items()}
        totals = {"output_tokens": self.output_tokens, "untagged_passages": self.untagged}
        return {**self.trial._asdict(), "datasets": datasets, **totals}


def compare(
    trials: Sequence[Trial],
    load: Callable[[str | None], Model],
    documents: Sequence[GoldDocument],
    progress: Progress,
    *,
    pinned: bool,
) -> list[dict[str, Any]]:
    """A row for each trial, as plain data. `load` makes the model for a strategy. Scores run from 0 to 100."""
    tallies = [_Tally(trial, load(trial.strategy)) for trial in trials]
    for done, document in enumerate(documents):
        progress("Scoring documents", done, len(documents))
        own = about(document.gold.story.title, progress)
        for tally, reading in _with_readings(tallies, document, own):
            tally.add(document, reading, own, pinned=pinned)
    progress("Scoring documents", len(documents), len(documents))
    return [tally.row() for tally in tallies]


def _with_readings(
    tallies: Sequence[_Tally], document: GoldDocument, progress: Progress
) -> Iterator[tuple[_Tally, Reading]]:
    spans = sorted({mention.span for mention in gold_mentions(document.full or document.gold)})
    readings: dict[tuple[str, bool], Reading] = {}
    for tally in tallies:
        is_given = tally.trial.gold_mentions
        if (key := (tally.model.reader, is_given)) not in readings:
            readings[key] = tally.model.read(document.gold.story, progress, spans=spans if is_given else None)
        yield tally, readings[key]
