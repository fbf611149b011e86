"""Our strategy: the LLM answers for the mentions that MEIRa doubts most, and its answers re-link the rest."""

from collections.abc import Sequence
from dataclasses import replace

from meicore.llm.asking import Asker
from meicore.llm.strategies import Job, Step
from meicore.llm.tasks.choice import Choice
from meicore.model import Model, Progress, Reading
from meicore.story import Annotation, Entity, Mention, Span, Status, Voice


class SecondOpinion:
    def __init__(self, meira: Model, reading: Reading, job: Job, budget: int) -> None:
        self._meira, self._reading, self._job, self._budget = meira, reading, job, budget
        self._candidates = job.undecided

    def steps(self) -> list[Step]:
        """Ranking the doubts takes a while, so the forecast spreads the budget evenly."""
        size, count = len(self._candidates), min(len(self._candidates), self._budget)
        return [(Choice(self._job.briefing), [self._candidates[at * size // count] for at in range(count)])]

    def link(
        self, cast: Sequence[Entity], decisions: Sequence[Mention], voices: Sequence[Voice], asker: Asker
    ) -> Annotation:
        reading, text = self._reading, self._reading.story.text
        is_short = len(self._candidates) <= self._budget
        asked = self._candidates if is_short else self._doubted(cast, decisions, voices, asker.progress)
        tags, failed = asker.run(Choice(self._job.briefing), asked)
        answers = [Mention(*span, text[slice(*span)], cast[label - 1].id if label else None) for span, label in tags]
        fixed = [*decisions, *(replace(answer, status=Status.CHECKED) for answer in answers)]
        linked = self._meira.link(reading, cast, fixed, voices, self._job.within, asker.progress)
        # MEIRa's guess must not pass for the answer to a question that got none.
        taken = set(asked)
        rest = [mention for mention in linked.mentions if mention.span not in taken]
        return replace(linked, mentions=(*answers, *rest), untagged=tuple(failed))

    def _doubted(
        self, cast: Sequence[Entity], decisions: Sequence[Mention], voices: Sequence[Voice], progress: Progress
    ) -> list[Span]:
        """MEIRa lists a few hundred doubts at a time. Taking those as settled brings up the next."""
        listed: dict[Span, Mention] = {}
        chosen: list[Span] = []
        candidates = set(self._candidates)
        while len(chosen) < self._budget:
            settled = [*decisions, *(replace(mention, status=Status.CHECKED) for mention in listed.values())]
            doubts = self._meira.doubts(self._reading, cast, settled, voices, progress)
            new = {doubt.mention.span: doubt.mention for doubt in doubts if doubt.mention.span not in listed}
            if candidates.isdisjoint(new):
                break
            listed |= new
            chosen += [span for span in new if span in candidates]
        return sorted(chosen[: self._budget], key=lambda span: (span.start, -span.end))
