"""PDF with a text layer. A page has only lines, so paragraphs are made again from their indents and spacing."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

from meicore.errors import MeiError
from meicore.formats.stories.builder import Builder
from meicore.formats.stories.pdf_pages import WRAPPED_HYPHEN, Line, Page, read_pages
from meicore.story import Story
from meicore.text.headings import label_of, tidy
from meicore.text.matter import kinds, running_heads

_HEADING_SIZE, _PARAGRAPH_SPACE, _INDENT = 1.15, 1.25, 0.5
"""Against the usual size of type, the usual space between lines, and the size of the line's type."""
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)?")
_BROKEN_WORD = re.compile(rf"(?<![^\W\d_])([^\W\d_]*+){WRAPPED_HYPHEN}([^\W\d_]*)")
_FEWEST_CHARACTERS_A_PAGE = 5


class _Measure(NamedTuple):
    """What is usual in the book."""

    size: float
    spacing: float
    width: float


class _Placed(NamedTuple):
    line: Line
    page: int
    indent: float
    room: float
    """To the right of the line."""


def read(data: bytes, filename: str) -> Story:
    pages = read_pages(data, filename)
    heads = _running_heads(pages)
    bodies = [[line for at, line in enumerate(p.lines) if (number, at) not in heads] for number, p in enumerate(pages)]
    _refuse_scan(pages, bodies, filename)
    builder, measure = Builder(filename), _measure(bodies)
    vocabulary = Counter(word for body in bodies for line in body for word in _WORD.findall(line.text.lower()))
    paragraphs = list(_paragraphs(list(_placed(bodies, measure)), measure))
    texts = [_joined(paragraph, vocabulary) for paragraph in paragraphs]
    listed, turned = _bookmarked(pages, paragraphs, texts), 0
    for number, (paragraph, text) in enumerate(zip(paragraphs, texts, strict=True)):
        for entry in listed.get(number, ()):
            builder.listed_as(*entry)
        is_large = min(placed.line.size for placed in paragraph) > _HEADING_SIZE * measure.size
        builder.paragraph(text, level=1 if is_large else None)
        reached = paragraph[-1].page + 1 if number + 1 < len(paragraphs) else len(pages)
        for page in range(turned, turned := max(turned, reached)):
            _set_aside(builder, pages[page], page, heads)
    return builder.story()


def _running_heads(pages: Sequence[Page]) -> set[tuple[int, int]]:
    """A file may draw them in any order. A number in large type is a chapter's."""
    largest = _HEADING_SIZE * median_low([line.size for page in pages for line in page.lines] or [0])
    downwards = [sorted(enumerate(page.lines), key=lambda pair: -pair[1].baseline) for page in pages]
    found = running_heads.at_page_edges([[line.text for _, line in lines] for lines in downwards])
    return {(page, downwards[page][row][0]) for page, row in found if downwards[page][row][1].size <= largest}


def _refuse_scan(pages: Sequence[Page], bodies: Sequence[Sequence[Line]], filename: str) -> None:
    characters = sum(len(line.text) for body in bodies for line in body)
    if characters < _FEWEST_CHARACTERS_A_PAGE * max(1, len(pages)) or 2 * sum(p.is_picture for p in pages) > len(pages):
        raise MeiError(
            f"{filename} is a scan: all or most of its pages have no text layer. Run it through OCR first, "
            "or find an EPUB or a plain text of the book."
        )


def _set_aside(builder: Builder, page: Page, number: int, heads: set[tuple[int, int]]) -> None:
    for line in (line for at, line in enumerate(page.lines) if (number, at) in heads):
        builder.set_aside(line.text.replace(WRAPPED_HYPHEN, "-"), kinds.RUNNING_HEADS)
    if page.is_picture:
        builder.set_aside(f"[Page {number + 1} is a picture.]", kinds.BLANK_PAGES)


def _measure(bodies: Sequence[Sequence[Line]]) -> _Measure:
    lines = [line for body in bodies for line in body]
    steps = sorted(step for body in bodies for a, b in pairwise(body) if (step := a.baseline - b.baseline) > 1)
    widths = sorted(line.right - line.left for line in lines)
    size = sorted(lines, key=lambda line: len(line.text))[len(lines) // 2 :]
    return _Measure(
        median_low(line.size for line in size), steps[len(steps) // 5] if steps else 0, widths[-1 - len(widths) // 20]
    )


def _placed(bodies: Sequence[Sequence[Line]], measure: _Measure) -> Iterator[_Placed]:
    """Left and right pages differ in their margins, and so do columns."""
    for page, body in enumerate(bodies):
        margins = sorted({line.left for line in body})
        for line in body:
            margin = next(margin for margin in margins if line.left - margin < 0.8 * measure.width + 1)
            yield _Placed(line, page, line.left - margin, margin + measure.width - line.right)


def _paragraphs(lines: Sequence[_Placed], measure: _Measure) -> Iterator[Sequence[_Placed]]:
    starts = [at for at in range(1, len(lines)) if _opens_paragraph(lines[at - 1], lines[at], measure)]
    return (lines[start:stop] for start, stop in pairwise([0, *starts, len(lines)]))


def _opens_paragraph(previous: _Placed, present: _Placed, measure: _Measure) -> bool:
    above, line = previous.line, present.line
    if above.text.endswith(WRAPPED_HYPHEN) or (line.text[0].islower() and above.text[-1] not in '.!?”"'):
        return False
    sizes = sorted((above.size, line.size))
    step = above.baseline - line.baseline if previous.page == present.page else 0
    if sizes[1] > _HEADING_SIZE * sizes[0] or step > _PARAGRAPH_SPACE * measure.spacing * max(
        1, sizes[1] / measure.size
    ):
        return True
    if sizes[0] > _HEADING_SIZE * measure.size:
        return previous.page != present.page
    first_word = (line.right - line.left) * (len(line.text.partition(" ")[0]) + 3) / len(line.text)
    is_ended = not (above.text[-1].islower() or above.text[-1] == ",") or label_of(above.text) is not None
    is_short = previous.room > first_word + 2 * line.size and (is_ended or previous.room > measure.width / 2)
    return (
        is_short
        or present.indent > previous.indent + _INDENT * line.size
        or (is_ended and _is_indented(previous, present))
    )


def _is_indented(previous: _Placed, present: _Placed) -> bool:
    """After a paragraph of one full line, the next has the same indent. So has the next line of a quoted letter."""
    return present.indent > _INDENT * present.line.size and previous.line.text[-1] in '”"’'


def _joined(paragraph: Sequence[_Placed], vocabulary: Counter[str]) -> str:
    def mend(broken: re.Match[str]) -> str:
        """The rest of the book shows whether the hyphen is the word's own."""
        head, tail = broken[1].lower(), broken[2].lower()
        whole, hyphenated = vocabulary[head + tail], vocabulary[f"{head}-{tail}"]
        is_compound = not whole and min(vocabulary[head], vocabulary[tail]) > 1 and min(len(head), len(tail)) > 2
        keeps_hyphen = hyphenated > whole or is_compound or not (head and broken[2][:1].islower())
        return f"{broken[1]}{'-' if keeps_hyphen else ''}{broken[2]}"

    lines = (re.sub(r"(?<=[^\W\d_])[-\xad]$", WRAPPED_HYPHEN, placed.line.text) for placed in paragraph)
    text = "".join(line if line.endswith((WRAPPED_HYPHEN, "—")) else f"{line} " for line in lines)
    return _BROKEN_WORD.sub(mend, text)


def _bookmarked(
    pages: Sequence[Page], paragraphs: Sequence[Sequence[_Placed]], texts: Sequence[str]
) -> dict[int, list[tuple[str, int]]]:
    """By paragraph: the one on the bookmark's page that is worded like it, or else the first from that page on."""
    first_pages = [paragraph[0].page for paragraph in paragraphs]
    listed: dict[int, list[tuple[str, int]]] = {}
    for number, page in enumerate(pages):
        for title, level in page.bookmarks:
            first, stop = bisect_left(first_pages, number), bisect_right(first_pages, number)
            alike = (at for at in range(first, stop) if tidy(title).lower().startswith(tidy(texts[at]).lower()))
            largest = max(alike, key=lambda at: (paragraphs[at][0].line.size, len(texts[at])), default=first)
            listed.setdefault(largest, []).append((title, level))
    return listed
