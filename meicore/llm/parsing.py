"""Widen head words to their noun phrases by spaCy's dependency parse."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from meicore.errors import MeiError
from meicore.llm.passages import group_spans
from meicore.llm.script import Script, Tag
from meicore.model import Progress
from meicore.story import Span

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Token

_STAGE = "Parsing the story"
_PASSAGE_CHARACTERS = 3000
_NOT_IN_A_PHRASE = frozenset("appos case cc conj dep intj parataxis preconj punct".split())
_NOUNS = ("NOUN", "PROPN", "NUM", "ADJ")


def load_parser() -> Language:
    return _load(os.environ.get("MEI_SPACY") or "en_core_web_sm")


def widen(parser: Language, script: Script, heads: Sequence[Span], progress: Progress) -> list[Tag]:
    """Each head's phrase, labelled with the head's offset."""
    passages = list(group_spans(script.text, heads, _PASSAGE_CHARACTERS, 0, span_size=0, most=len(heads)))
    tags = []
    for done, ((start, end), _, asked) in enumerate(passages):
        progress(_STAGE, done, len(passages))
        parsed = parser(script.text[start:end].translate(str.maketrans("\r\n_", "   ")))
        for head in asked:
            words = parsed.char_span(head.start - start, head.end - start, alignment_mode="expand")
            first, last = _phrase(words[-1]) if words else (head.start - start, head.end - start)
            tags.append(Tag(Span(min(start + first, head.start), max(start + last, head.end)), head.start))
    progress(_STAGE, len(passages), len(passages))
    return tags


def _phrase(head: Token) -> tuple[int, int]:
    """The head's subtree, less what is only joined to it. A pronoun stands alone."""
    while head.dep_ in ("flat", "flat:name"):  # in Universal Dependencies, a name's first word is its head
        head = head.head
    children = [child for child in head.children if child.dep_ not in _NOT_IN_A_PHRASE] if head.pos_ in _NOUNS else []
    words = [head, *(word for child in children for word in child.subtree if not (word.is_punct or word.is_space))]
    return min(word.idx for word in words), max(word.idx + len(word) for word in words)


@lru_cache(maxsize=1)
def _load(name: str) -> Language:
    import spacy

    try:
        parser = spacy.load(name, exclude=["ner", "lemmatizer"])
    except OSError:
        raise MeiError(
            f"The spaCy pipeline {name} is not installed. Run `python -m spacy download {name}`, "
            "name another in MEI_SPACY, or use the strategy `words`, which needs none."
        ) from None
    if not parser.has_pipe("parser"):
        raise MeiError(f"The spaCy pipeline {name} has no parser. Name one that has in MEI_SPACY.")
    return parser
