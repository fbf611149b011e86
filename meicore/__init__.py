"""Find every mention of chosen characters in a story."""

from meicore.errors import MeiError
from meicore.story import Annotation, Entity, Mention, Span, Status, Story
from meicore.tagger import Tagger, load

__all__ = ["Annotation", "Entity", "MeiError", "Mention", "Span", "Status", "Story", "Tagger", "load"]
