"""CoNLL-2012 coreference files: the word in the fourth column, the clusters in the last."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from meicore.errors import MeiError
from meicore.formats.conll_writer import dumps
from meicore.formats.detokenise import detokenise
from meicore.formats.files import decode, read_bytes
from meicore.formats.naming import designative_phrase
from meicore.story import Annotation, Entity, Mention, Span, Status, Story

__all__ = ["detokenise", "dumps", "loads", "read_conll"]

_BEGIN = re.compile(r"#begin document \(?(?P<id>.*?)\)?(?:;\s*(?:part (?P<part>\d+))?)?\s*")
_BRACKET = re.compile(r"(?P<opens>\()?(?P<cluster>\d+)(?P<closes>\))?")
_NO_CLUSTER = {"", "-", "_"}
_WORD_COLUMN = 3


class _MalformedError(Exception):
    """What is wrong with the line being read."""


@dataclass
class _Document:
    title: str
    sentences: list[list[str]] = field(default_factory=lambda: [[]])
    words: int = 0
    mentions: set[tuple[int, int, str]] = field(default_factory=set)
    """The first word, the last word and the cluster."""
    unclosed: list[tuple[str, int, int]] = field(default_factory=list)
    """The cluster, the first word and its line."""

    def add_line(self, line: str, number: int) -> None:
        if not line.strip():
            self.sentences.append([])
            return
        # With tabs, an empty last column still counts as a column.
        columns = [column.strip() for column in line.split("\t")] if "\t" in line else line.split()
        if len(columns) <= _WORD_COLUMN + 1 or not columns[_WORD_COLUMN]:
            raise _MalformedError("expected a document, a part, a word number, a word and, last, the clusters")
        self.sentences[-1].append(columns[_WORD_COLUMN])
        if columns[-1] not in _NO_CLUSTER:
            for bracket in columns[-1].split("|"):
                self._add_bracket(bracket, number)
        self.words += 1

    def _add_bracket(self, bracket: str, number: int) -> None:
        match = _BRACKET.fullmatch(bracket)
        if not match or not (match["opens"] or match["closes"]):
            raise _MalformedError(f"{bracket!r} is not a cluster mark such as (1, 1) or (1)")
        if match["opens"]:
            self.unclosed.append((match["cluster"], self.words, number))
        if match["closes"]:
            self._close(match["cluster"])

    def _close(self, cluster: str) -> None:
        opened = [entry for entry in self.unclosed if entry[0] == cluster]
        if not opened:
            raise _MalformedError(f"a mention of cluster {cluster} closes, but none is open")
        self.unclosed.remove(opened[-1])
        self.mentions.add((opened[-1][1], self.words, cluster))

    def finish(self) -> Annotation:
        if self.unclosed:
            cluster, _, number = self.unclosed[0]
            raise _MalformedError(f"the mention of cluster {cluster} that opens on line {number} never closes")
        if not self.words:
            raise _MalformedError("the document has no words")
        text, by_sentence = detokenise(self.sentences)
        words = [span for sentence in by_sentence for span in sentence]
        spans = [(words[first].start, words[last].end, cluster) for first, last, cluster in self.mentions]
        spans.sort(key=lambda span: (span[0], -span[1], span[2]))
        mentions = tuple(Mention(start, end, text[start:end], id_, status=Status.CHECKED) for start, end, id_ in spans)
        return Annotation(Story(text, self.title), _entities(mentions), mentions, reviewed=(Span(0, len(text)),))


def read_conll(path: str | Path) -> list[Annotation]:
    """Each document as natural text, reviewed throughout, with every cluster an entity whose id is its number."""
    return loads(read_bytes(Path(path)), Path(path).name)


def loads(data: bytes, filename: str) -> list[Annotation]:
    lines = re.split(r"\r\n?|\n", decode(data, filename))
    documents: list[Annotation] = []
    document: _Document | None = None
    number = 0
    try:
        for number, line in enumerate(lines, start=1):
            document = _read_line(line, number, document, documents)
        if document or not documents:
            raise _MalformedError(f"the file ends without '#{'end' if document else 'begin'} document'")
    except _MalformedError as error:
        raise MeiError(f"{filename}, line {number}: {error}. Fix it to follow CoNLL-2012.") from None
    return documents


def _read_line(line: str, number: int, document: _Document | None, finished: list[Annotation]) -> _Document | None:
    """Take in one line, and return the document that is open after it."""
    if begin := _BEGIN.fullmatch(line):
        if document:
            raise _MalformedError("a document begins before the last one has ended")
        part = int(begin["part"] or 0)
        return _Document(f"{begin['id']} (part {part})" if part else begin["id"])
    if document is None:
        if line.strip() and (line.startswith("#end document") or not line.startswith("#")):
            raise _MalformedError("expected '#begin document (NAME); part 0'")
    elif line.startswith("#end document"):
        finished.append(document.finish())
        return None
    elif not line.startswith("#"):
        document.add_line(line, number)
    return document


def _entities(mentions: tuple[Mention, ...]) -> tuple[Entity, ...]:
    wordings: dict[str, list[str]] = defaultdict(list)
    for mention in mentions:
        wordings[str(mention.entity)].append(mention.text)
    return tuple(Entity(designative_phrase(cluster), id=id_) for id_, cluster in wordings.items())
