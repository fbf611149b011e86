"""Markdown, as its reader would see it: without the marks of emphasis, links and headings."""

import re

from markdown_it import MarkdownIt

from meicore.formats.files import decode
from meicore.formats.stories import html
from meicore.formats.stories.builder import Builder
from meicore.story import Story, refuse_longer
from meicore.text.matter import kinds

_FRONT_MATTER = re.compile(r"---[ \t]*\n(\w[\w-]*:.{0,5000}?)\n(?:---|\.\.\.)[ \t]*\n", re.DOTALL)
_TITLE = re.compile(r"^title:[ \t]*[\"']?(.*?)[\"']?[ \t]*$", re.MULTILINE)


def read(data: bytes, filename: str) -> Story:
    text, builder, title = re.sub(r"\r\n?", "\n", decode(data, filename)), Builder(filename), None
    refuse_longer(len(text))
    if front := _FRONT_MATTER.match(text):
        builder.paragraph(front[1], matter=kinds.TITLE_PAGE)
        text, title = text[front.end() :], _TITLE.search(front[1])
    # In a story, a dash opens speech, a number is a date, and an indent begins a paragraph.
    markdown = MarkdownIt("commonmark", {"breaks": True}).disable(["list", "code"]).enable("strikethrough")
    html.pour(html.only_prose_tags(markdown.render(text)), builder, filename)
    return builder.story(title[1] if title else "")
