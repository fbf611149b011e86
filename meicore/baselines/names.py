"""The floor: a search for each name and alias as it was typed. It has no encoder, and finds no pronouns."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from meicore.model import Cost, Doubt, Progress, Reading, Suggestion, no_progress
from meicore.story import Annotation, Entity, Mention, Span, Status, Story, Voice
from meicore.text import ranges
from meicore.text.names import Name, parse_name
from meicore.text.pronouns import Pronoun, pronoun_of

_SUGGESTIONS = 20
_MARGIN = 1_000
"""In characters: how far beyond `within` to search, so that a name on its edge is found whole."""
_CAPITAL = r"[A-ZÀ-ÖØ-Þ][^\W\d_]+"
_CAPITALISED = re.compile(rf"\b(?:(?:Mrs?|Ms|Dr|St)\.\s)?{_CAPITAL}(?:[ -]{_CAPITAL})*")
_MID_SENTENCE = re.compile(r"[a-z,;]\s")


@dataclass(frozen=True)
class TextReading:
    story: Story
    spans: frozenset[Span] | None = None
    """The only spans that may be tagged, if they were given."""

    @property
    def read_to(self) -> int:
        return len(self.story.text)


class Names:
    version, device, reader, cheap_linking, english_only = "1", "cpu", "names", True, False

    def __init__(self, name: str) -> None:
        self.name = name

    def read(
        self,
        story: Story,
        progress: Progress = no_progress,
        *,
        folder: Path | None = None,
        spans: Sequence[Span] | None = None,
    ) -> TextReading:
        return TextReading(story, None if spans is None else frozenset(spans))

    def recall(self, story: Story, folder: Path) -> TextReading:
        return TextReading(story)

    def reading_seconds(self, words: int) -> float:
        return 0.0

    def was_trained_on(self, story: Story) -> bool:
        return False

    def cost(self, reading: Reading, cast: Sequence[Entity]) -> Cost | None:
        return None

    def suggest_cast(self, reading: Reading, progress: Progress = no_progress) -> list[Suggestion]:
        """The commonest capitalised phrases that are not capitalised only for starting a sentence."""
        story = reading.story
        wordings: dict[Name, Counter[str]] = defaultdict(Counter)
        proper = set()
        for part in ranges.told(story):
            for match in _CAPITALISED.finditer(story.text, *part):
                if pronoun_of(match[0]) == Pronoun.NONE and (name := parse_name(match[0])):
                    wordings[name][" ".join(match[0].split())] += 1
                    if _MID_SENTENCE.match(story.text, max(0, match.start() - 2), match.start()):
                        proper.add(name)
        found = [Suggestion(Entity(w.most_common(1)[0][0]), w.total()) for n, w in wordings.items() if n in proper]
        return sorted(found, key=lambda suggestion: -suggestion.mentions)[:_SUGGESTIONS]

    def namesakes(self, reading: Reading, name: str) -> list[Suggestion]:
        return []

    def link(
        self,
        reading: Reading,
        cast: Sequence[Entity],
        decisions: Sequence[Mention] = (),
        voices: Sequence[Voice] = (),
        within: Span | None = None,
        progress: Progress = no_progress,
    ) -> Annotation:
        story, wanted = reading.story, within or Span(0, len(reading.story.text))
        progress("Searching for names", 0, 1)
        settled: dict[Span, str | None] = {pin: entity.id for entity in cast for pin in entity.pins}
        settled |= {d.span: d.entity for d in decisions if d.status != Status.REJECTED}
        given, edges = reading.spans if isinstance(reading, TextReading) else None, sorted(_edges(settled))
        tags = {
            span: entity
            for span, entity in _search(story, cast, Span(max(0, wanted.start - _MARGIN), wanted.end + _MARGIN))
            if (given is None or span in given) and not _crosses_any(span, edges)
        } | settled
        ids, rejected = {entity.id for entity in cast}, {d.span for d in decisions if d.status == Status.REJECTED}
        mentions = tuple(
            Mention(*span, story.text[span.start : span.end], tags[span])
            for span in sorted(tags, key=lambda span: (span.start, -span.end))
            if tags[span] in ids and span not in rejected and wanted.start <= span.start < wanted.end
        )
        progress("Searching for names", 1, 1)
        return Annotation(story, tuple(cast), mentions, model=self.name, model_version=self.version)

    def doubts(
        self,
        reading: Reading,
        cast: Sequence[Entity],
        decisions: Sequence[Mention] = (),
        voices: Sequence[Voice] = (),
        progress: Progress = no_progress,
    ) -> list[Doubt]:
        return []


def _search(story: Story, cast: Sequence[Entity], where: Span) -> Iterator[tuple[Span, str]]:
    """The longest phrase wins, so `Mrs. Vale` is not also `Vale`. One that two entities share goes to the first."""
    owned = [(phrase, entity.id) for entity in cast for phrase in (entity.name, *entity.aliases) if phrase.strip()]
    if not owned:
        return
    owned.sort(key=lambda pair: -len(pair[0]))
    pattern = re.compile(rf"(?<![^\W_])(?:{'|'.join(f'({_pattern(p)})' for p, _ in owned)})(?![^\W_])", re.IGNORECASE)
    for part in ranges.subtract(where, story.excluded):
        for match in pattern.finditer(story.text, *part):
            phrase, entity = owned[(match.lastindex or 1) - 1]
            # `Will` is not `will`, but `will` may be how someone types `Will`.
            if not (phrase.split()[-1][0].isupper() and match[0].split()[-1][0].islower()):
                yield Span(*match.span()), entity


def _pattern(phrase: str) -> str:
    """A line break is a space, both apostrophes are one, and a title may have a stop or not."""
    *leading, last = phrase.split()
    words = [re.escape(word.rstrip(".")) + (r"\.?" if word.endswith(".") or len(word) <= 3 else "") for word in leading]
    return re.sub("['’]", "['’]", r"\s+".join([*words, re.escape(last)]))


def _edges(spans: dict[Span, str | None]) -> Iterator[tuple[int, Span]]:
    return ((edge, span) for span in spans for edge in span)


def _crosses_any(span: Span, edges: Sequence[tuple[int, Span]]) -> bool:
    inside = edges[bisect_left(edges, (span.start,)) : bisect_left(edges, (span.end,))]
    return any(span.crosses(other) for _, other in inside)
