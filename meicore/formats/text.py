"""Plain text, kept exactly as given. What is not story is marked as excluded."""

from meicore.story import Story
from meicore.text.matter import without_matter


def story_from_text(text: str, title: str = "") -> Story:
    return without_matter(Story(text, title))
