"""The review queue as it stands: a model's ranking, less what has been settled since."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from meicore.model import Doubt
from meicore.workspace.sheet import Sheet


def still_open(sheet: Sheet, doubts: Iterable[Doubt]) -> Iterator[Doubt]:
    """Each has the entity that the desk now shows for it, if any."""
    for mention, gain in doubts:
        page = sheet.page_at(mention.start)
        if page.is_undecided(mention.span):
            shown = next((other for other in page.mentions if other.span == mention.span), None)
            yield Doubt(shown or replace(mention, entity=None), gain)
