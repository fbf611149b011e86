"""A story with its mentions highlighted, as HTML: a passage, or the whole as one file that needs nothing else."""

import html
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib.resources import files
from itertools import pairwise

from meicore.analysis.indexing import characters_of
from meicore.analysis.prose import Section, read_prose
from meicore.palette import colour_of
from meicore.story import Annotation, Mention, Span, Status, Story
from meicore.text.breaks import breaks
from meicore.text.context import window
from meicore.work import Work

Mark = tuple[Span, Mapping[str, object]]
"""A span and the attributes of its element."""

_BREAKS = {"line": "<br>", "paragraph": '<span class="gap"></span>'}
_LONGEST_LINE = 200
_WORD = re.compile(r"[^\W_](?:[^\W_]|[\u0300-\u036f])*")
# The order of tags at one offset.
_WORD_CLOSES, _MARK_CLOSES, _BREAK, _MARK_OPENS, _WORD_OPENS = range(5)


def marked(text: str, span: Span, marks: Iterable[Mark], *, words: bool = False) -> str:
    """Marks may nest. With `words`, each word says where in the text it stands."""
    # A line that is cut short would be taken for one that was meant to end there.
    around = window(text, span, _LONGEST_LINE)
    ends = ((around.start + at.start, _BREAK, 0, _BREAKS[at.kind]) for at in breaks(text[slice(*around)]))
    tags = [tag for tag in ends if span.start < tag[0] < span.end]
    edges = set(span)
    for place, attributes in marks:
        if span.start <= place.start < span.end:
            start, end = place.start, min(place.end, span.end)
            written = "".join(f' {name}="{html.escape(str(value))}"' for name, value in attributes.items())
            tags += (start, _MARK_OPENS, -end, f"<mark{written}>"), (end, _MARK_CLOSES, 0, "</mark>")
            edges |= {start, end}
    for start, end in _words(text, sorted(edges)) if words else ():
        opening = f'<span data-start="{start}" data-end="{end}">'
        tags += (start, _WORD_OPENS, 0, opening), (end, _WORD_CLOSES, 0, "</span>")
    pieces: list[str] = []
    position = span.start
    for offset, _, _, tag in sorted(tags):
        pieces += html.escape(text[position:offset], quote=False), tag
        position = offset
    return "".join([*pieces, html.escape(text[position : span.end], quote=False)])


def dumps(work: Work) -> str:
    annotation = work.annotation
    colours = [colour_of(*work.seats.get(e.id, (n, None))) for n, e in enumerate(annotation.entities, 1)]
    story, cast, mentions = annotation.story, characters_of(annotation.entities), annotation.cast_mentions
    numbers: dict[str | None, int] = {character.id: number for number, character in enumerate(cast, 1)}
    counts, (_, chapters) = Counter(m.entity for m in mentions), read_prose(story)
    marks = [(m.span, {"class": f"c{numbers[m.entity]}", "title": cast[numbers[m.entity] - 1].name}) for m in mentions]
    rules = "".join(
        f'.c{n} {{ --own: {colours[n - 1]}; --number: "{n}"; }}\n'
        f"body:has(#c{n}:not(:checked)) main .c{n} {{ --own: transparent; --number: none; }}\n"
        for n in numbers.values()
    )
    legend = "".join(
        f'<label><input type="checkbox" id="c{n}" checked> <mark class="c{n}">{html.escape(character.name)}</mark> '
        f"<small>{counts[character.id]:,}</small></label>\n"
        for n, character in enumerate(cast, 1)
    )
    contents = "".join(f'<a href="#chapter-{c.number}">{html.escape(c.title)}</a>\n' for c in chapters)
    sections = "".join(_section(story, chapter, marks) for chapter in chapters)
    title, style = html.escape(story.title or "Story"), (files(__package__) / "highlighted.css").read_text("utf-8")
    return (
        '<!doctype html>\n<html lang="en">\n<head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{title}</title>\n<style>{style}{rules}</style></head>\n<body>\n"
        f"<aside><h1>{title}</h1><p>{html.escape(_provenance(annotation, mentions))}</p>\n{legend}"
        f"<nav>{contents if len(chapters) > 1 else ''}</nav></aside>\n<main>{sections}</main>\n</body>\n</html>\n"
    )


def _section(story: Story, chapter: Section, marks: Sequence[Mark]) -> str:
    first, last = (bisect_left(marks, edge, key=lambda mark: mark[0].start) for edge in (chapter.start, chapter.end))
    parts = "".join(f"<div>{marked(story.text, part, marks[first:last])}</div>" for part in chapter.parts(story))
    return f'<section id="chapter-{chapter.number}">{parts}</section>\n'


def _provenance(annotation: Annotation, mentions: Sequence[Mention]) -> str:
    checked = sum(mention.status != Status.SUGGESTED for mention in mentions)
    model = " ".join(filter(None, (annotation.model, annotation.model_version))) or "a model"
    rest = f" The rest are the estimate of {model}." if checked < len(mentions) else ""
    return f"{checked:,} of {len(mentions):,} mentions have been checked.{rest}"


def _words(text: str, edges: Sequence[int]) -> Iterator[tuple[int, int]]:
    """None runs over the edge of a mark."""
    return (word.span() for start, end in pairwise(edges) for word in _WORD.finditer(text, start, end))
