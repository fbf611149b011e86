"""Turn the nested elements of HTML or TEI into paragraphs."""

import re
from typing import NamedTuple

from meicore.formats.stories.builder import Builder
from meicore.text.matter import kinds

_SPACE = re.compile(r"[ \t\r\n\f]+")
_LINE_END = re.compile(r" *\n *")
_BLANK_LINES = re.compile(r"\n\s*\n")


class Look(NamedTuple):
    """How an element is set. All but `block` also hold for the elements inside it."""

    block: bool = False
    hidden: bool = False
    verbatim: bool = False
    level: int | None = None
    """That of a heading."""
    matter: str | None = None
    aside: str | None = None
    """The kind of matter, for an element that breaks into a sentence."""


class Flow:
    def __init__(self, builder: Builder) -> None:
        self.builder = builder
        self._open = [Look()]
        self._pieces: list[str] = []
        self._aside: list[str] = []

    def start(self, look: Look) -> None:
        outer = self._open[-1]
        hidden, aside = outer.hidden or look.hidden, outer.aside or look.aside
        is_block = (look.block or bool(look.matter)) and not (hidden or aside)
        if is_block:
            self.end_paragraph()
        elif look.block and outer.aside:
            self.text(" ")
        level = look.level or outer.level
        matter = (look.matter or outer.matter) if outer.matter in (None, kinds.OTHER) else outer.matter
        self._open.append(Look(is_block, hidden, outer.verbatim or look.verbatim, level, matter, aside))

    def end(self) -> None:
        if self._open[-1].block:
            self.end_paragraph()
        closed = self._open.pop()
        if closed.aside and not self._open[-1].aside:
            self.builder.set_aside("".join(self._aside), closed.aside)
            self._aside.clear()

    def text(self, text: str) -> None:
        self._add(text if self._open[-1].verbatim else _SPACE.sub(" ", text))

    def line_break(self) -> None:
        self._add("\n")

    def end_line(self) -> None:
        """A line break, unless there has just been one."""
        if not next((piece for piece in reversed(self._pieces) if piece.strip(" ")), "\n").endswith("\n"):
            self.line_break()

    def join_words(self) -> None:
        """A line or a page ends here within a word."""
        while self._pieces and not self._pieces[-1].strip():
            self._pieces.pop()
        self._pieces[-1:] = [piece.rstrip().removesuffix("-") for piece in self._pieces[-1:]]

    def end_paragraph(self) -> None:
        if not self._pieces:
            return
        look, text = self._open[-1], "".join(self._pieces)
        self._pieces.clear()
        if not look.verbatim:
            text = _LINE_END.sub("\n", re.sub("  +", " ", text))
        for paragraph in [text] if look.verbatim or look.level else _BLANK_LINES.split(text):
            self.builder.paragraph(paragraph, level=look.level, matter=look.matter)

    def _add(self, text: str) -> None:
        look = self._open[-1]
        if not look.hidden:
            (self._aside if look.aside else self._pieces).append(text)
