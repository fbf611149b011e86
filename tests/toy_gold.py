"""Small stories with gold, written as `[words|Entity]`."""

import re
from random import Random

from meicore.story import Annotation, Entity, Mention, Span, Status, Story

_MARKED = re.compile(r"\[([^|\]]+)\|(\w+)\]")
_PLACES = "quay mill ferry barn bridge chapel orchard market harbour garden forge inn".split()
_THINGS = "lamp basket letter rope key loaf map bell cloak kettle spade purse".split()


def gold_of(marked: str, title: str = "") -> Annotation:
    """Reviewed throughout."""
    text, mentions = _MARKED.sub(r"\1", marked), []
    for match in _MARKED.finditer(marked):
        start = len(_MARKED.sub(r"\1", marked[: match.start()]))
        mentions.append(Mention(start, start + len(match[1]), match[1], match[2], status=Status.CHECKED))
    entities = tuple(map(Entity, dict.fromkeys(mention.entity for mention in mentions)))
    return Annotation(Story(text, title), entities, tuple(mentions), (Span(0, len(text)),))


def chapter(seed: int, paragraphs: int = 10) -> str:
    """Six mentions a paragraph. Ada is also `the Kestrel`, which no model can know untaught."""
    random = Random(seed)
    return "\n\n".join(
        f"[Ada|Ada] took [her|Ada] {random.choice(_THINGS)} to the {random.choice(_PLACES)}, where [Tobias|Tobias] "
        f"had left [his|Tobias] {random.choice(_THINGS)}. [He|Tobias] waved at [the Kestrel|Ada] from the "
        f"{random.choice(_PLACES)}."
        for _ in range(paragraphs)
    )
