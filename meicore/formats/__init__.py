"""File formats, in and out: one module a format."""

from pathlib import PurePath

from meicore.errors import MeiError
from meicore.formats.files import decode, refuse_larger
from meicore.formats.text import story_from_text
from meicore.story import MAX_STORY_CHARACTERS, Story

MAX_STORY_BYTES = 4 * MAX_STORY_CHARACTERS
_MARKUP_SUFFIXES = {".htm", ".html", ".xhtml", ".xml", ".tei", ".conll", ".conllu"}


def read_story(data: bytes, filename: str) -> Story:
    """The story in a plain-text file, titled after the file, or the one inside a file of our JSON."""
    name = PurePath(filename)
    if name.suffix.lower() == ".json":
        from meicore.formats import json

        return json.loads(data, name.name).story
    if name.suffix.lower() in _MARKUP_SUFFIXES:
        raise MeiError(f"{name.name} is markup, which would be tagged as if it were story. Save it as plain text.")
    refuse_larger(data, MAX_STORY_BYTES, name.name)
    return story_from_text(decode(data, name.name), name.stem)
