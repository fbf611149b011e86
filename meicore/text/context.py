"""The words on either side of a place in a text."""

from meicore.story import Span


def window(text: str, place: Span, reach: int) -> Span:
    """Up to `reach` characters each way, ending between words where it can."""
    start, end = max(0, place.start - reach), min(len(text), place.end + reach)
    first_space, last_space = text.find(" ", start, place.start), text.rfind(" ", place.end, end)
    return Span(
        first_space + 1 if start and first_space >= 0 else start,
        last_space if end < len(text) and last_space >= 0 else end,
    )
