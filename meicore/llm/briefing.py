"""What an LLM is told besides the passage: the cast, its own notes on them, and what people have settled."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence

from meicore.llm.chat import estimate_tokens
from meicore.llm.passages import Passage, earlier
from meicore.llm.script import Mark, Script, Tag, harmless
from meicore.story import Entity, Mention, Role, Span, Status, Voice

LONGEST_NOTE = 100
_MOST_ALIASES, _MOST_NOTES, _MOST_FACTS = 4, 10, 6
_LINE_TOKENS = 28
_GLIMPSE = 30
"""Characters on either side of a quoted mention."""
_NOTES = re.compile(r"<notes>.*?</notes>\n", re.DOTALL)
_ROLES = {Role.NARRATOR: "narrates", Role.SPEAKER: "says", Role.ADDRESSEE: "is told"}


class Briefing:
    def __init__(
        self,
        script: Script,
        cast: Sequence[Entity] = (),
        decisions: Sequence[Mention] = (),
        voices: Sequence[Voice] = (),
    ) -> None:
        self.script, self.cast = script, cast
        self.notes: dict[int, str] = {}
        """Each entity's latest description, the most recent last."""
        self._numbers: dict[str | None, int] = {entity.id: number for number, entity in enumerate(cast, 1)}
        settled = {pin: self.number(entity.id) for entity in cast for pin in entity.pins}
        settled |= {d.span: self.number(d.entity) for d in decisions if d.status != Status.REJECTED}
        self.settled = sorted(Tag(*pair) for pair in settled.items())
        self.rejected = {decision.span for decision in decisions if decision.status == Status.REJECTED}
        self._voices = voices
        self._listing = section("cast", "\n".join(self._introduce(entity) for entity in cast))

    def number(self, entity: str | None) -> int:
        return self._numbers.get(entity, 0)

    @property
    def most_tokens(self) -> int:
        facts = min(_MOST_FACTS, len(self.settled) + len(self._voices))
        return estimate_tokens(self._listing) + _LINE_TOKENS * (min(len(self.cast), _MOST_NOTES) + facts)

    def remember(self, notes: Mapping[int, str]) -> None:
        for number, note in notes.items():
            if 1 <= number <= len(self.cast) and note.strip():
                self.notes.pop(number, None)
                self.notes[number] = harmless(note, LONGEST_NOTE)

    def before(self, passage: Passage, request: str = "") -> str:
        """`request` is for what depends on the notes."""
        notes = [f"#{number}: {note}" for number, note in sorted(list(self.notes.items())[-_MOST_NOTES:])]
        overlap = earlier(self.script.text, passage)
        facts = list(self._facts(Span(overlap.start, passage.span.end)))[-_MOST_FACTS:]
        return (
            self._listing
            + section("notes", "\n".join([*notes, request]).strip())
            + section("settled", "\n".join(facts))
            + section("earlier", self.script.show(overlap))
        )

    def _introduce(self, entity: Entity) -> str:
        aliases = [harmless(alias) for alias in entity.aliases[:_MOST_ALIASES]]
        details = [
            *([f"also called {', '.join(aliases)}"] if aliases else []),
            *(['the narrator, who says "I" outside quotations'] if entity.narrator else []),
            *(f"as in {self._glimpse(pin)}" for pin in entity.pins[:1]),
        ]
        name = f"#{self.number(entity.id)} {harmless(entity.name)}"
        return f"{name} ({'; '.join(details)})" if details else name

    def _facts(self, window: Span) -> Iterator[str]:
        first, last = (bisect_left(self.settled, edge, key=lambda tag: tag.span.start) for edge in window)
        for span, number in self.settled[first:last]:
            yield f"{self._glimpse(span)} is #{number}"
        for voice in self._voices:
            if voice.span.overlaps(window):
                start = max(voice.span.start, window.start)
                opening = self.script.wording(Span(start, min(voice.span.end, start + 2 * _GLIMPSE)))
                yield f"#{self.number(voice.entity)} {_ROLES[voice.role]}: {opening}…"

    def _glimpse(self, span: Span) -> str:
        wider = Span(max(0, span.start - _GLIMPSE), span.end + _GLIMPSE)
        return f"…{' '.join(self.script.show(wider, [Mark(span, '[', ']')]).split())}…"


def section(name: str, content: str) -> str:
    return f"<{name}>\n{content}\n</{name}>\n" if content else ""


def without_notes(question: str) -> str:
    """Notes are only a help. A cached reply stands though they change, or one retried passage would undo the rest."""
    return _NOTES.sub("", question)
