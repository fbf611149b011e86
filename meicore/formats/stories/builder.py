"""Set a book's paragraphs as plain text, and note where its headings and its other matter fall."""

import re
import textwrap
from collections import defaultdict
from dataclasses import replace
from itertools import compress

from meicore.errors import MeiError
from meicore.story import Chapter, Matter, Span, Story, refuse_longer
from meicore.text import ranges
from meicore.text.chapters import chapters_under
from meicore.text.headings import LONGEST_TITLE, Heading, tidy
from meicore.text.matter import kinds, without_matter

_GAP = "\n\n"
_SCENE_BREAK = "* * *"
_UNSEEN = re.compile(r"[\x00-\x08\x0e-\x1f\x7f\xad\u200b\u2060\ufeff]")
_LONGEST_BOOK_TITLE = 150
_LONGEST_HEADING = 300


class Builder:
    def __init__(self, filename: str) -> None:
        self._filename = filename
        self._paragraphs: list[str] = []
        self._length = 0
        self._headings: list[Heading] = []
        self._listed: list[Heading] = []
        self._entries: list[tuple[str, int]] = []
        self._matter: list[Matter] = []
        self._aside: dict[str, list[str]] = defaultdict(list)
        self._is_in_scene = self._is_scene_over = False

    def paragraph(self, text: str, *, level: int | None = None, matter: str | None = None) -> None:
        """With a `level` it is a heading, and with a kind of `matter` it is not story."""
        if not (text := _UNSEEN.sub("", text).strip()):
            return
        is_heading = level is not None and len(text) <= _LONGEST_HEADING
        follows_a_sentence = self._paragraphs and not self._paragraphs[-1][-1].isalnum()
        if (is_heading or self._entries) and follows_a_sentence:
            self._put_down_asides()
        elif self._is_in_scene and self._is_scene_over and not (matter or is_heading or self._entries):
            self._append(_SCENE_BREAK, None)
        span = self._append(text, matter)
        self._is_in_scene, self._is_scene_over = not (is_heading or matter), False
        if is_heading and level is not None:
            self._headings.append(Heading(*span, " · ".join(filter(None, map(tidy, text.splitlines()))), level))
        end = span.end if len(text) <= LONGEST_TITLE else span.start
        self._listed += [Heading(span.start, end, *entry) for entry in self._entries]
        self._entries = []

    def listed_as(self, title: str, level: int) -> None:
        """The book's own table of contents points at the next paragraph."""
        if tidy(title):
            self._entries = [*(entry for entry in self._entries if entry[1] < level), (tidy(title), level)]

    def scene_break(self) -> None:
        self._is_scene_over = True

    def set_aside(self, text: str, kind: str) -> None:
        """Matter that breaks into a sentence, such as a page number, goes to the end of its chapter."""
        if text := " ".join(_UNSEEN.sub("", text).split()):
            self._aside[kind].append(text)

    def story(self, title: str = "") -> Story:
        self._put_down_asides()
        if not self._paragraphs:
            raise MeiError(f"{self._filename} has no text. If its pages are pictures, run it through OCR first.")
        title = textwrap.shorten(title, _LONGEST_BOOK_TITLE, placeholder="…")
        story = without_matter(Story(_GAP.join(self._paragraphs) + "\n", title, matter=tuple(self._matter)))
        headed, listed = (_chapters(story, headings) for headings in (self._headings, self._listed))
        # Some tables of contents list only the parts.
        return replace(story, sections=tuple(listed if 2 * len(listed) >= len(headed) else headed))

    def _append(self, text: str, matter: str | None) -> Span:
        span = Span(self._length, self._length + len(text))
        refuse_longer(span.end)
        if matter:
            self._matter.append(Matter(span, matter))
        self._paragraphs.append(text)
        self._length = span.end + len(_GAP)
        return span

    def _put_down_asides(self) -> None:
        for kind, pieces in self._aside.items():
            self._append((_GAP if kind == kinds.NOTES else "\n").join(pieces), kind)
        self._aside.clear()


def _chapters(story: Story, headings: list[Heading]) -> list[Chapter]:
    told = ranges.trimmed(story, (Span(heading.start, heading.start + 1) for heading in headings))
    return chapters_under(list(compress(headings, told)), story, shortest=1)
