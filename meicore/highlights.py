"""A result as a person first sees it: in a notebook here, and from the same pieces in a terminal."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from html import escape
from itertools import pairwise
from typing import NamedTuple

from meicore.palette import colour_of
from meicore.story import Annotation, Mention

NOTEBOOK_CHARACTERS = 20_000
_FAINT = "55"
"""A colour's opacity, in hexadecimal."""


class Piece(NamedTuple):
    """Entities are numbered from 1, in the order of the cast, so that colour is never the only sign."""

    text: str
    entity: int | None
    """That of the innermost mention which holds it."""
    ends: tuple[int, ...] = ()
    """The entities whose mentions end with it, the innermost first."""


def legend(annotation: Annotation) -> Iterator[tuple[Piece, int]]:
    """Each entity's name, with its number of mentions."""
    counts = Counter(mention.entity for mention in annotation.cast_mentions)
    return ((Piece(e.name, number, (number,)), counts[e.id]) for number, e in enumerate(annotation.entities, 1))


def pieces(annotation: Annotation, start: int, end: int) -> Iterator[Piece]:
    numbers: dict[str | None, int] = {entity.id: number for number, entity in enumerate(annotation.entities, 1)}
    mentions = [mention for mention in annotation.cast_mentions if start <= mention.start and mention.end <= end]
    opening = defaultdict(list)
    for mention in sorted(mentions, key=lambda mention: mention.end):
        opening[mention.start].append(mention)
    within: list[Mention] = []
    for left, right in pairwise(sorted({start, end, *(edge for mention in mentions for edge in mention.span)})):
        within = [*opening[left], *(mention for mention in within if mention.end > left)]
        ends = tuple(numbers[mention.entity] for mention in within if mention.end == right)
        yield Piece(annotation.text[left:right], numbers[within[0].entity] if within else None, ends)


def notebook_html(annotation: Annotation) -> str:
    """A long story is shown from its first mention's line, and only in part, since a notebook stores what it shows."""
    text, start = annotation.text, 0
    if len(text) > NOTEBOOK_CHARACTERS:
        first = min((mention.start for mention in annotation.cast_mentions), default=0)
        start = max(text.rfind("\n", 0, first) + 1, first - NOTEBOOK_CHARACTERS // 10)
    end = min(len(text), start + NOTEBOOK_CHARACTERS)
    names = " &emsp;".join(f"{_html(name)} {count:,}" for name, count in legend(annotation))
    part = f"<p>Characters {start:,} to {end:,} of {len(text):,} are shown. <code>to_pandas()</code> has it all.</p>"
    # These classes keep Jupyter from setting what lies between two dollar signs as mathematics.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><p>{names}</p>'
        '<div style="white-space:pre-wrap;line-height:1.8;max-width:46em;max-height:30em;overflow:auto">'
        f"{''.join(map(_html, pieces(annotation, start, end)))}</div>{part if end - start < len(text) else ''}</div>"
    )


def _html(piece: Piece) -> str:
    if piece.entity is None:
        return escape(piece.text)
    colour = colour_of(piece.entity, None) + _FAINT
    numbers = f"<sub>{','.join(map(str, piece.ends))}</sub>" if piece.ends else ""
    return f'<mark style="background:{colour};color:inherit;padding:0">{escape(piece.text)}{numbers}</mark>'
