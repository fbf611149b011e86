"""What sort of mention a wording is, which word is its head, and whether it stands in speech."""

from bisect import bisect_right
from enum import StrEnum
from functools import lru_cache

from meicore.formats.naming import head_offset, is_pro_form, without_possessive
from meicore.story import Mention, Span, Story
from meicore.text.names import parse_name
from meicore.text.quotations import find_quotations
from meicore.text.words import split_words


class Kind(StrEnum):
    NAME = "name"
    NOMINAL = "nominal"
    PRONOUN = "pronoun"


class Setting(StrEnum):
    NARRATION = "narration"
    SPEECH = "speech"


@lru_cache(maxsize=8192)
def kind_of(wording: str) -> Kind:
    """By the wording alone: `poor Mr. Vale` is a name, and `Ada's aunt` and `the King` are nominals."""
    bare = without_possessive(wording.strip("_ "))
    if is_pro_form(bare):
        return Kind.PRONOUN
    return Kind.NAME if parse_name(bare) else Kind.NOMINAL


def head_of(mention: Mention) -> int:
    """The offset of its head word in the story."""
    return mention.start + head_offset(mention.text)


def setting_of(story: Story, offset: int) -> Setting:
    quotations = speech_in(story)
    after = bisect_right(quotations, offset, key=lambda quotation: quotation.start)
    return Setting.SPEECH if after and offset < quotations[after - 1].end else Setting.NARRATION


@lru_cache(maxsize=4)
def speech_in(story: Story) -> tuple[Span, ...]:
    """The outermost quotations, in order."""
    words = split_words(story.text, story.excluded)
    return tuple(words.characters(*quotation) for quotation in find_quotations(words))
