"""An LLM and a strategy behind the model protocol."""

import hashlib
import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from meicore.llm.address import outside_host
from meicore.llm.asking import Asker, Found
from meicore.llm.briefing import Briefing
from meicore.llm.chat import Backend
from meicore.llm.passages import around
from meicore.llm.planning import forecast
from meicore.llm.readers import PLAIN_READER, PlainReading, given_mentions, meira_for
from meicore.llm.replies import Replies, Usage
from meicore.llm.script import Script, Tag, without_crossing
from meicore.llm.second_opinion import SecondOpinion
from meicore.llm.settings import Settings
from meicore.llm.strategies import PAPERS, Coreference, Job, detect
from meicore.llm.tasks.detection import NAME
from meicore.model import Cost, Doubt, Progress, Reading, Suggestion, no_progress
from meicore.story import Annotation, Entity, Mention, Span, Story, Voice
from meicore.text.ranges import common, merge, subtract

_MOST_SUGGESTIONS = 10


class Llm:
    cheap_linking = False

    def __init__(self, settings: Settings, home: Path, encoder: str | Path | None = None) -> None:
        self.settings, self._home = settings, home
        self._meira = meira_for(settings.strategy, encoder, fast=settings.fast)
        self.name = settings.name
        self.reader = self._meira.reader if self._meira else PLAIN_READER
        self.english_only = self._meira is not None
        self.device = "server" if settings.base_url else "this process"
        shaping = settings.model_dump_json(exclude={"concurrency", "timeout"}) + self.reader
        self.version = hashlib.sha256(shaping.encode()).hexdigest()[:12]
        self.usage = Usage()
        """Of the latest job."""

    def read(
        self,
        story: Story,
        progress: Progress = no_progress,
        *,
        folder: Path | None = None,
        spans: Sequence[Span] | None = None,
    ) -> Reading:
        if self._meira:
            return self._meira.read(story, progress, folder=folder, spans=spans)
        return PlainReading(story, spans)

    def recall(self, story: Story, folder: Path) -> Reading | None:
        return self._meira.recall(story, folder) if self._meira else PlainReading(story)

    def reading_seconds(self, words: int) -> float:
        return self._meira.reading_seconds(words) if self._meira else 0

    def was_trained_on(self, story: Story) -> bool:
        """What the LLM itself has read is not known."""
        return bool(self._meira and self._meira.was_trained_on(story))

    def cost(self, reading: Reading, cast: Sequence[Entity]) -> Cost:
        job = _job(reading, cast)
        opinion = self._second_opinion(reading, job)
        steps = opinion.steps() if opinion else PAPERS[self.settings.strategy].steps(job)
        sent, written = zip(*(forecast(*step, self.settings.context) for step in steps), strict=True)
        return Cost(sum(sent), sum(written), outside_host(self.settings.base_url))

    def suggest_cast(self, reading: Reading, progress: Progress = no_progress) -> list[Suggestion]:
        """Without MEIRa, the LLM lists the story's names, and the commonest are suggested."""
        if self._meira:
            return self._meira.suggest_cast(reading, progress)
        job = _job(reading, ())
        with self._asking(progress) as asker:
            found = detect(job, asker)
        names = [job.briefing.script.wording(span) for span, kind in found.tags if kind == NAME]
        spelt = {name.casefold(): name for name in reversed(names)}
        counts = Counter(map(str.casefold, names)).most_common(_MOST_SUGGESTIONS)
        return [Suggestion(Entity(spelt[name]), count) for name, count in counts]

    def namesakes(self, reading: Reading, name: str) -> list[Suggestion]:
        return self._meira.namesakes(reading, name) if self._meira else []

    def link(
        self,
        reading: Reading,
        cast: Sequence[Entity],
        decisions: Sequence[Mention] = (),
        voices: Sequence[Voice] = (),
        within: Span | None = None,
        progress: Progress = no_progress,
    ) -> Annotation:
        job = _job(reading, cast, decisions, voices, within)
        if not cast:
            return self._annotation(reading.story, job, Found([], []))
        with self._asking(progress) as asker:
            if opinion := self._second_opinion(reading, job):
                result = opinion.link(cast, decisions, voices, asker)
            else:
                result = self._annotation(reading.story, job, PAPERS[self.settings.strategy].tag(job, asker))
        return self._tidied(result, job.briefing, within or job.within)

    def cluster(self, reading: Reading, progress: Progress = no_progress) -> Found:
        """Full coreference, for the strategies that do it: every mention, labelled with its cluster."""
        strategy = PAPERS[self.settings.strategy]
        assert isinstance(strategy, Coreference)
        with self._asking(progress) as asker:
            return strategy.cluster(_job(reading, ()), asker)

    def doubts(
        self,
        reading: Reading,
        cast: Sequence[Entity],
        decisions: Sequence[Mention] = (),
        voices: Sequence[Voice] = (),
        progress: Progress = no_progress,
    ) -> list[Doubt]:
        """MEIRa's own: the LLM is not asked."""
        return self._meira.doubts(reading, cast, decisions, voices, progress) if self._meira else []

    @cached_property
    def _backend(self) -> Backend:
        settings = self.settings
        if settings.base_url:
            from meicore.llm.server import Server

            if host := outside_host(settings.base_url):
                logging.getLogger("meicore.llm").info("The text is being sent to %s.", host)
            return Server(settings.base_url, settings.model, concurrency=settings.concurrency, timeout=settings.timeout)
        from meicore.llm.local import Local

        return Local(settings.model, self._home)

    @contextmanager
    def _asking(self, progress: Progress) -> Iterator[Asker]:
        with Asker(self._backend, Replies(self._home), self.settings.context, progress) as asker:
            self.usage = asker.usage
            yield asker

    def _second_opinion(self, reading: Reading, job: Job) -> SecondOpinion | None:
        if self.settings.strategy in PAPERS or not self._meira:
            return None
        return SecondOpinion(self._meira, reading, job, self.settings.budget)

    def _annotation(self, story: Story, job: Job, found: Found) -> Annotation:
        cast = job.briefing.cast
        mentions = tuple(_mention(story, cast, tag) for tag in found.tags if tag.label)
        return Annotation(story, tuple(cast), mentions, (), self.name, self.version, untagged=tuple(found.failed))

    def _tidied(self, result: Annotation, briefing: Briefing, within: Span) -> Annotation:
        """What people have settled holds, whatever the LLM said, and nothing crosses."""
        story = result.story
        settled = {tag.span: _mention(story, briefing.cast, tag) for tag in briefing.settled}
        mentions = {mention.span: mention for mention in reversed(result.mentions)} | settled
        kept = [span for span, m in mentions.items() if m.entity and span not in briefing.rejected]
        spans = [span for span, _ in without_crossing(Tag(span, 0) for span in kept)]
        if lost := set(kept).intersection(settled).difference(spans):
            spared = (span for span in kept if span in settled or not any(span.crosses(other) for other in lost))
            spans = [span for span, _ in without_crossing(Tag(span, 0) for span in spared)]
        failed = common(Span(0, len(story.text)), [merge(result.untagged), subtract(within, story.excluded)])
        return replace(
            result,
            mentions=tuple(mentions[span] for span in spans if within.start <= span.start < within.end),
            untagged=tuple(failed),
            model=self.name,
            model_version=self.version,
        )


def _job(
    reading: Reading,
    cast: Sequence[Entity],
    decisions: Sequence[Mention] = (),
    voices: Sequence[Voice] = (),
    within: Span | None = None,
) -> Job:
    script = Script(reading.story)
    start, end = within or Span(0, reading.read_to)
    given = given_mentions(reading, Span(start, end))
    span = Span(start, min(end, len(script.text)))
    if within and given is None and span.start < span.end:
        span = around(script.text, [span], 0).span
    return Job(Briefing(script, cast, decisions, voices), span, given)


def _mention(story: Story, cast: Sequence[Entity], tag: Tag) -> Mention:
    return Mention(*tag.span, story.text[slice(*tag.span)], cast[tag.label - 1].id if tag.label else None)
