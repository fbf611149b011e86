"""Answers about a tagged story, as pandas frames. Begin with `book = index(annotation)`; see docs/reference.md."""

from meicore.analysis.auditing import audit, draw_passages, methods_paragraph
from meicore.analysis.book import Book
from meicore.analysis.indexing import index
from meicore.analysis.naming import namings, wordings, wordings_by_chapter, wordings_by_speaker
from meicore.analysis.presence import absences, appearances, by_chapter, chapters, mentions
from meicore.analysis.searching import Query, concordance, search
from meicore.analysis.speech import exchanges, quotations, speakers
from meicore.analysis.ties import network
from meicore.analysis.words import keyword_lines, keywords

__all__ = [
    "Book",
    "Query",
    "absences",
    "appearances",
    "audit",
    "by_chapter",
    "chapters",
    "concordance",
    "draw_passages",
    "exchanges",
    "index",
    "keyword_lines",
    "keywords",
    "mentions",
    "methods_paragraph",
    "namings",
    "network",
    "quotations",
    "search",
    "speakers",
    "wordings",
    "wordings_by_chapter",
    "wordings_by_speaker",
]
