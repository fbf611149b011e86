"""What reads a story before the LLM is asked: MEIRa, or nothing at all."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from meicore.llm.script import Tag, without_crossing
from meicore.model import Model, Reading
from meicore.story import Span, Story
from meicore.tagger import DEFAULT_MODEL, load

PLAIN_READER = "plain-text"
_USE_MEIRA = ("choice", "link")
_LIKELY_MENTION = 0.4
"""A weaker span is seldom a mention, whoever it would refer to."""


@dataclass(frozen=True)
class PlainReading:
    story: Story
    spans: Sequence[Span] | None = None

    @property
    def read_to(self) -> int:
        return len(self.story.text)


def meira_for(strategy: str, encoder: str | Path | None, *, fast: bool) -> Model | None:
    return load(DEFAULT_MODEL, fast=fast, encoder=encoder).model if strategy in _USE_MEIRA else None


def given_mentions(reading: Reading, within: Span) -> list[Span] | None:
    """The reading's mentions that start in a range, in reading order. None if it has not looked for any."""
    spans = reading.spans if isinstance(reading, PlainReading) else _proposed(reading)
    if spans is None:
        return None
    return [span for span, _ in without_crossing(Tag(s, 0) for s in spans if within.start <= s.start < within.end)]


def _proposed(reading: Reading) -> list[Span]:
    from meicore.meira.reading import MeiraReading

    assert isinstance(reading, MeiraReading)
    odds = reading.mention_odds.tolist()
    return [span for span, node in reading.node_by_span.items() if odds[node] >= _LIKELY_MENTION]
