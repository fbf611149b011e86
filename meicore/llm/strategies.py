"""The strategies of the two papers: which prompts each asks, and in what order."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from meicore.llm.asking import Asker, Found
from meicore.llm.briefing import Briefing
from meicore.llm.clusters import join_referents, map_to_cast
from meicore.llm.parsing import load_parser, widen
from meicore.llm.script import Tag, without_crossing
from meicore.llm.tasks.brackets import Linking, Single
from meicore.llm.tasks.coreference import Document, Referent
from meicore.llm.tasks.detection import Detection
from meicore.llm.tasks.task import Task
from meicore.llm.tasks.words import Heads, Phrases
from meicore.story import Span
from meicore.text.pronouns import pronoun_of

_TOKENS_A_MENTION, _TOKENS_A_NAMED_MENTION = 8, 45
"""For forecasts: of anyone, and of the cast other than by a pronoun."""

Step = tuple[Task, Span | Sequence[Span]]


@dataclass(frozen=True)
class Job:
    briefing: Briefing
    within: Span
    given: Sequence[Span] | None
    """The mentions in that range, in reading order, unless the LLM is to find them."""

    @property
    def undecided(self) -> list[Span]:
        decided = {tag.span for tag in self.briefing.settled} | self.briefing.rejected
        return [span for span in self.given or () if span not in decided]

    def typical(self, tokens_apart: int) -> list[Span]:
        """Stand-ins for mentions that are yet to be found."""
        return self.briefing.script.tokens(self.within)[::tokens_apart]


class Strategy(Protocol):
    def steps(self, job: Job) -> list[Step]:
        """What it is expected to ask."""

    def tag(self, job: Job, asker: Asker) -> Found: ...


class LinkGiven:
    def steps(self, job: Job) -> list[Step]:
        return [(Linking(job.briefing), job.undecided)]

    def tag(self, job: Job, asker: Asker) -> Found:
        return asker.run(*self.steps(job)[0])


class SinglePrompt(LinkGiven):
    def steps(self, job: Job) -> list[Step]:
        return [(Single(job.briefing), job.within)] if job.given is None else super().steps(job)


@dataclass(frozen=True)
class HeadWords(LinkGiven):
    by_parse: bool

    def steps(self, job: Job) -> list[Step]:
        if job.given is not None:
            return super().steps(job)
        phrases = [] if self.by_parse else job.typical(_TOKENS_A_NAMED_MENTION)
        return [(Heads(job.briefing), job.within), (Phrases(Briefing(job.briefing.script)), phrases)]

    def tag(self, job: Job, asker: Asker) -> Found:
        if job.given is not None:
            return super().tag(job, asker)
        script, parser = job.briefing.script, load_parser() if self.by_parse else None
        heads, failed = asker.run(Heads(job.briefing), job.within)
        nouns = sorted(head for head, _ in heads if not pronoun_of(script.wording(head)))
        if parser:
            wide = Found(widen(parser, script, nouns, asker.progress), [])
        else:
            wide = asker.run(Phrases(Briefing(script)), nouns)
        phrases = {start: span for span, start in wide.tags}
        return Found([Tag(phrases.get(head.start, head), label) for head, label in heads], failed + wide.failed)


@dataclass(frozen=True)
class Coreference:
    by_question: bool

    def steps(self, job: Job) -> list[Step]:
        mentions = job.typical(_TOKENS_A_MENTION) if job.given is None else job.given
        detection: list[Step] = [(Detection(Briefing(job.briefing.script)), job.within)] * (job.given is None)
        return [*detection, (self._task(job, mentions), mentions)]

    def tag(self, job: Job, asker: Asker) -> Found:
        clustered, failed = self.cluster(job, asker)
        return Found(map_to_cast(job.briefing, clustered), failed)

    def cluster(self, job: Job, asker: Asker) -> Found:
        detected = detect(job, asker) if job.given is None else Found([Tag(span, 0) for span in job.given], [])
        mentions = [tag.span for tag in without_crossing(detected.tags)]
        tags, failed = asker.run(self._task(job, mentions), mentions)
        return Found(join_referents(mentions, tags) if self.by_question else tags, detected.failed + failed)

    def _task(self, job: Job, mentions: Sequence[Span]) -> Task:
        return Referent(job.briefing, mentions) if self.by_question else Document(job.briefing)


def detect(job: Job, asker: Asker) -> Found:
    return asker.run(Detection(Briefing(job.briefing.script)), job.within)


PAPERS: dict[str, Strategy] = {
    "words": HeadWords(by_parse=False),
    "words-spacy": HeadWords(by_parse=True),
    "single": SinglePrompt(),
    "link": LinkGiven(),
    "coref": Coreference(by_question=False),
    "coref-qa": Coreference(by_question=True),
}
