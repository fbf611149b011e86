"""Write CorefUD CoNLL-U, with no syntax. SpacesAfter keeps the text as it was, and comments keep the names."""

import re
from collections.abc import Iterator, Sequence

from meicore.formats.files import printable
from meicore.formats.naming import head_offset
from meicore.formats.tokens import Bracket, Part, Tokens, document_name
from meicore.story import Annotation, Span

ESCAPES = {" ": r"\s", "\t": r"\t", "\r": r"\r", "\n": r"\n"}
PARAGRAPH_BREAK = "\n\n"
_BLANK_LINE = re.compile(r"\n\s*\n")


def dumps(annotation: Annotation, passages: Sequence[Span] | None = None) -> str:
    """A document for each passage, by default the whole text."""
    name, tokens = document_name(annotation.story.title), Tokens(annotation, passages)
    lines: list[str] = []
    for number, part in enumerate(tokens.parts()):
        lines += _document(annotation, tokens, part, f"{name}-{number + 1}" if number else name, number)
    return "".join(f"{line}\n" for line in lines)


def _document(annotation: Annotation, tokens: Tokens, part: Part, name: str, number: int) -> Iterator[str]:
    # CorefUD wants no id to recur in another document of the file.
    ids = [f"e{number * len(annotation.entities) + place}" for place in range(1, len(annotation.entities) + 1)]
    yield from (f"# newdoc id = {name}", "# global.Entity = eid-etype-head-other")
    for id_, entity in zip(ids, annotation.entities, strict=True):
        yield f"# entity_name {id_} = {printable(' '.join(entity.name.split()))}"
    first, last = part.sentences[0][0], part.sentences[-1][-1]
    gaps = _gaps(annotation.text, tokens.words[first : last + 1], part.passage)
    for count, sentence in enumerate(part.sentences, start=1):
        if count == 1 or _BLANK_LINE.search(gaps[sentence[0] - first]):
            yield "# newpar"
        text = "".join(tokens.form(word) + " " * bool(gaps[word - first + 1]) for word in sentence)
        yield from (f"# sent_id = {name.replace('/', '_')}-s{count}", f"# text = {text.rstrip()}")
        for place, word in enumerate(sentence, start=1):
            marks = "".join(_mark(bracket, ids, tokens) for bracket in _in_order(part.brackets.get(word, ())))
            spacing = _spacing(gaps[0] if word == first else "", gaps[word - first + 1], is_last=word == last)
            misc = "|".join([*([f"Entity={marks}"] if marks else []), *spacing])
            yield "\t".join([str(place), tokens.form(word), *"____", "0", *"__", misc or "_"])
        yield ""


def _gaps(text: str, words: Sequence[Span], passage: Span) -> list[str]:
    """The white space before each word and after the last. Excluded matter leaves a paragraph break."""
    edges = [passage.start, *(edge for word in words for edge in word), passage.end]
    gaps = (text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    return [PARAGRAPH_BREAK if gap.strip() else gap for gap in gaps]


def _spacing(before: str, after: str, *, is_last: bool) -> Iterator[str]:
    if not after:
        yield "SpaceAfter=No"
    elif after != " " or is_last:
        yield f"SpacesAfter={_escaped(after)}"
    if before:
        yield f"SpacesBefore={_escaped(before)}"


def _escaped(gap: str) -> str:
    return "".join(ESCAPES.get(space, f"\\u{ord(space):04X}") for space in gap)


def _in_order(brackets: Sequence[Bracket]) -> Sequence[Bracket]:
    """Nothing parts two marks, so where mentions cross on a word, those that close must come first."""
    return brackets if all(b.closes for b in brackets) else sorted(brackets, key=lambda bracket: bracket.opens)


def _mark(bracket: Bracket, ids: Sequence[str], tokens: Tokens) -> str:
    if not bracket.opens:
        return f"{ids[bracket.cluster]})"
    start = bracket.mention.start
    head = max(1, len(tokens.among(Span(start, start + head_offset(bracket.mention.text) + 1))))
    return f"({ids[bracket.cluster]}--{head}{')' * bracket.closes}"
