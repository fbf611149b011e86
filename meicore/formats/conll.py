"""CoNLL-2012 coreference files: the word in the fourth column, the clusters in the last."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from meicore.errors import MeiError
from meicore.formats.clusters import Brackets, MalformedError, full_coreference, numbered_lines
from meicore.formats.conll_writer import dumps
from meicore.formats.detokenise import detokenise
from meicore.formats.files import read_bytes
from meicore.story import Annotation, Span, Story

__all__ = ["detokenise", "dumps", "loads", "read_conll"]

_BEGIN = re.compile(r"#begin document \(?(?P<id>.*?)\)?(?:;\s*(?:part (?P<part>\d+))?)?\s*")
_BRACKET = re.compile(r"(?P<opens>\()?(?P<cluster>\d+)(?P<closes>\))?")
_NO_CLUSTER = {"", "-", "_"}
_WORD_COLUMN = 3


@dataclass
class _Document:
    title: str
    sentences: list[list[str]] = field(default_factory=lambda: [[]])
    words: int = 0
    brackets: Brackets = field(default_factory=Brackets)

    def add_line(self, line: str, number: int) -> None:
        if not line.strip():
            self.sentences.append([])
            return
        # With tabs, an empty last column still counts as a column.
        columns = [column.strip() for column in line.split("\t")] if "\t" in line else line.split()
        if len(columns) <= _WORD_COLUMN + 1 or not columns[_WORD_COLUMN]:
            raise MalformedError("expected a document, a part, a word number, a word and, last, the clusters")
        self.sentences[-1].append(columns[_WORD_COLUMN])
        if columns[-1] not in _NO_CLUSTER:
            for bracket in columns[-1].split("|"):
                self._add_bracket(bracket, number)
        self.words += 1

    def _add_bracket(self, bracket: str, number: int) -> None:
        match = _BRACKET.fullmatch(bracket)
        if not match or not (match["opens"] or match["closes"]):
            raise MalformedError(f"{bracket!r} is not a cluster mark such as (1, 1) or (1)")
        if match["opens"]:
            self.brackets.open(match["cluster"], self.words, number)
        if match["closes"]:
            self.brackets.close(match["cluster"], self.words)

    def finish(self) -> Annotation:
        mentions = self.brackets.finish()
        if not self.words:
            raise MalformedError("the document has no words")
        text, by_sentence = detokenise(self.sentences)
        words = [span for sentence in by_sentence for span in sentence]
        spans = [(Span(words[first].start, words[last].end), cluster) for first, last, cluster in mentions]
        return full_coreference(Story(text, self.title), spans)


def read_conll(path: str | Path) -> list[Annotation]:
    """Each document as natural text, reviewed throughout, with every cluster an entity whose id is its number."""
    return loads(read_bytes(Path(path)), Path(path).name)


def loads(data: bytes, filename: str) -> list[Annotation]:
    documents: list[Annotation] = []
    document: _Document | None = None
    number = 0
    try:
        for number, line in numbered_lines(data, filename):
            document = _read_line(line, number, document, documents)
        if document or not documents:
            raise MalformedError(f"the file ends without '#{'end' if document else 'begin'} document'")
    except MalformedError as error:
        raise MeiError(f"{filename}, line {number}: {error}. Fix it to follow CoNLL-2012.") from None
    return documents


def _read_line(line: str, number: int, document: _Document | None, finished: list[Annotation]) -> _Document | None:
    """Take in one line, and return the document that is open after it."""
    if begin := _BEGIN.fullmatch(line):
        if document:
            raise MalformedError("a document begins before the last one has ended")
        part = int(begin["part"] or 0)
        return _Document(f"{begin['id']} (part {part})" if part else begin["id"])
    if document is None:
        if line.strip() and (line.startswith("#end document") or not line.startswith("#")):
            raise MalformedError("expected '#begin document (NAME); part 0'")
    elif line.startswith("#end document"):
        finished.append(document.finish())
        return None
    elif not line.startswith("#"):
        document.add_line(line, number)
    return document
