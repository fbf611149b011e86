"""CorefUD CoNLL-U: ten columns, with the mentions as brackets in the Entity attribute of the last."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import PurePath

from meicore.errors import MeiError
from meicore.formats.clusters import Brackets, MalformedError, full_coreference, numbered_lines
from meicore.formats.conllu_writer import ESCAPES, PARAGRAPH_BREAK, dumps
from meicore.story import Annotation, Span, Story

__all__ = ["dumps", "loads"]

_COLUMNS = 10
_NEW_DOCUMENT = re.compile(r"#\s*newdoc\b(?:\s+id\s*=(?P<id>.*))?")
_COMMENT = re.compile(r"#\s*(?P<key>newpar\b|global\.Entity|entity_name)\s*(?P<id>[^\s=]*)\s*=?(?P<value>.*)")
_WORD_ID = re.compile(r"(?P<number>\d+)(?:-(?P<last>\d+)|(?P<empty>\.\d+))?")
_BRACKET = re.compile(r"\((?P<opens>[^()]+)(?P<single>\))?|(?P<closes>[^()]+)\)")
_PIECE = re.compile(r"(?P<cluster>.+)\[(?P<piece>\d+)/\d+\]")
_ESCAPE = re.compile(r"\\(?:u(?P<code>[0-9A-Ca-c][0-9A-Fa-f]{3})|.)")
_UNESCAPED = {escape: space for space, escape in ESCAPES.items()} | {r"\p": "|"}


@dataclass
class _Document:
    title: str
    id_field: int = 0
    """Which of a bracket's fields is the cluster."""
    names: dict[str, str] = field(default_factory=dict)
    pieces: list[str] = field(default_factory=list)
    length: int = 0
    gap: str | None = ""
    """What follows the last token; None for the usual space."""
    words: list[Span] = field(default_factory=list)
    token_ends_at: int = 0
    """The number of the last word of the multiword token being read."""
    token_read: int = 0
    brackets: Brackets = field(default_factory=Brackets)

    def add_comment(self, line: str) -> None:
        if not (match := _COMMENT.fullmatch(line)):
            return
        if match["key"] == "newpar":
            self.gap = self.gap or PARAGRAPH_BREAK * bool(self.pieces)
        elif match["key"] == "entity_name":
            self.names[match["id"]] = match["value"].strip()
        else:
            fields = match["value"].strip().split("-")
            self.id_field = next((at for at, name in enumerate(fields) if name in ("eid", "GRP")), 0)

    def add_word(self, line: str, number: int) -> None:
        columns = line.strip().split("\t")
        if len(columns) != _COLUMNS or not (id_ := _WORD_ID.fullmatch(columns[0])) or not columns[1].strip():
            raise MalformedError(f"expected {_COLUMNS} columns with tabs between: a word's number, the word, and so on")
        misc = {key: value for key, _, value in (item.partition("=") for item in columns[-1].split("|"))}
        first = len(self.words)
        if id_["last"]:
            self._add_token(columns[1], misc)
            self.token_ends_at = int(id_["last"])
        elif not id_["empty"]:
            if int(id_["number"]) > self.token_ends_at:
                self._add_token(columns[1], misc)
            self.words.append(self._place_in_token(columns[1]))
        self._add_brackets(misc.get("Entity", ""), first, number)

    def finish(self) -> Annotation:
        mentions = self.brackets.finish()
        if not self.words:
            raise MalformedError("the document that ends here has no words")
        # An empty node has no text, so a mention of one alone ends before it starts.
        spans = ((Span(self.words[a].start, self.words[b].end), cluster) for a, b, cluster in mentions if a <= b)
        return full_coreference(Story("".join(self.pieces) + (self.gap or ""), self.title), _joined(spans), self.names)

    def _add_token(self, form: str, misc: dict[str, str]) -> None:
        gap = (" " if self.gap is None else self.gap) + _unescaped(misc.get("SpacesBefore", ""))
        self.pieces += gap, form
        self.length += len(gap) + len(form)
        self.token_read = 0
        self.gap = _unescaped(misc.get("SpacesAfter", "")) or ("" if misc.get("SpaceAfter") == "No" else None)

    def _place_in_token(self, form: str) -> Span:
        """`do` and `n't` share out `don't`. A word that is not spelt out in its token stands for all of it."""
        token = self.pieces[-1]
        start = self.length - len(token)
        if not token.startswith(form, self.token_read):
            return Span(start, self.length)
        self.token_read += len(form)
        return Span(start + self.token_read - len(form), start + self.token_read)

    def _add_brackets(self, marks: str, first: int, number: int) -> None:
        if _BRACKET.sub("", marks):
            raise MalformedError(f"{marks[:80]!r} is not a run of marks such as (e1-person-1, e1) or (e1-person-1)")
        for bracket in _BRACKET.finditer(marks):
            fields = (bracket["opens"] or bracket["closes"]).split("-")
            cluster = fields[self.id_field if self.id_field < len(fields) else 0]
            if not cluster:
                raise MalformedError(f"the mark {bracket[0][:80]!r} has no entity id")
            if bracket["opens"]:
                self.brackets.open(cluster, first, number)
            if bracket["single"] or bracket["closes"]:
                self.brackets.close(cluster, len(self.words) - 1)


def loads(data: bytes, filename: str) -> list[Annotation]:
    """Each document, reviewed throughout, with every cluster an entity."""
    documents: list[Annotation] = []
    document, number = _Document(PurePath(filename).stem), 0
    try:
        for number, line in numbered_lines(data, filename):
            if begin := _NEW_DOCUMENT.match(line):
                documents += [document.finish()] if document.words else []
                title = (begin["id"] or "").strip() or f"{PurePath(filename).stem} ({len(documents) + 1})"
                document = _Document(title, document.id_field)
            elif line.startswith("#"):
                document.add_comment(line)
            elif line.strip():
                document.add_word(line, number)
            else:
                document.token_ends_at = 0
        return [*documents, document.finish()]
    except MalformedError as error:
        raise MeiError(f"{filename}, line {number}: {error}. Fix it to follow CorefUD's CoNLL-U.") from None


def _joined(spans: Iterable[tuple[Span, str]]) -> Iterator[tuple[Span, str]]:
    """A discontinuous mention, `e1[1/2]` and `e1[2/2]`, runs from its first piece to its last."""
    begun: dict[str, Span] = {}
    for span, mark in spans:
        if not (match := _PIECE.fullmatch(mark)):
            yield span, mark
        elif (cluster := match["cluster"]) in begun and int(match["piece"]) > 1:
            begun[cluster] = Span(min(begun[cluster].start, span.start), span.end)
        else:
            yield from [(begun[cluster], cluster)] if cluster in begun else []
            begun[cluster] = span
    yield from ((span, cluster) for cluster, span in begun.items())


def _unescaped(spaces: str) -> str:
    return _ESCAPE.sub(lambda m: chr(int(m["code"], 16)) if m["code"] else _UNESCAPED.get(m[0], m[0][1]), spaces)
