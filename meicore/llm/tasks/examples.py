"""The worked examples that every prompt draws on. `*` marks a head word, and numbers past the cast are other people."""

import re
from typing import NamedTuple

from meicore.llm.alignment import take_brackets, take_marks
from meicore.llm.briefing import Briefing
from meicore.llm.passages import Passage
from meicore.llm.script import Script, Tag, without_crossing
from meicore.story import Entity, Span, Story


class Example(NamedTuple):
    script: Script
    cast: tuple[Entity, ...]
    notes: dict[int, str]
    clusters: list[Tag]
    heads: dict[Span, Span]
    """Each mention's head word."""

    @property
    def briefing(self) -> Briefing:
        return Briefing(self.script, self.cast)

    @property
    def tags(self) -> list[Tag]:
        return [Tag(span, label if label <= len(self.cast) else 0) for span, label in self.clusters]

    def passage(self, *, given: bool) -> Passage:
        return Passage(Span(0, len(self.script.text)), 0, tuple(tag.span for tag in self.clusters if given))


def _example(cast: dict[Entity, str], marked: str) -> Example:
    starred, _ = take_brackets(marked)
    text, tags = take_brackets(marked.replace("*", ""))
    script, clusters = Script(Story(text)), without_crossing(tags)
    stars = {offset for offset, _ in take_marks(starred, re.compile(r"\*"))[1]}
    heads = {}
    for span, _ in clusters:
        tokens = script.tokens(span)
        heads[span] = next((token for token in tokens if token.start in stars), tokens[-1])
    notes = {number: note for number, note in enumerate(cast.values(), 1) if note}
    return Example(script, tuple(cast), notes, clusters, heads)


EXAMPLES = (
    _example(
        {Entity("Hester Voss"): "a woman who runs the ferry", Entity("the pedlar"): "a lame traveller who cannot pay"},
        "[Hester Voss](#1) was tying up when [a lame *pedlar with a tin trunk](#2) hailed [her](#1). "
        "[Two drovers](#3) laughed at [him](#2), but [they](#3) made room. "
        '"Will [you](#1) take [me](#2) on trust?" [he](#2) asked. '
        '"[[My](#1) father](#4) never would," said [the ferrywoman](#1), and took [the old man](#2)\'s arm.',
    ),
    _example(
        {
            Entity("I"): "the narrator, a new lodger",
            Entity("Dr. Amory"): "",
            Entity("Mrs. Tull"): "the narrator's landlady",
            Entity("the attic"): "the cold room that the narrator rents",
        },
        "It was raining when [I](#1) first saw [the attic](#4). [It](#4) had no stove. "
        "[[My](#1) landlady](#3), who had brought [[her](#3) son](#5), called [the place](#4) airy. "
        '"[He](#5) slept in [it](#4) for years," [Mrs. Tull](#3) told [me](#1), and [we](#6) went down.',
    ),
    _example(
        {Entity("the fox"): "a hungry vixen", Entity("the geese"): "a flock that outwits the fox"},
        "[A *fox who had not eaten for days](#1) came upon [nine geese](#2). "
        '"[I](#1) shall start with [[your](#2) captain](#3)," said [she](#1). '
        "[The birds](#2) begged [[their](#2) visitor](#1) to count [them](#2) first, and [she](#1) counted "
        "[herself](#1) to sleep.",
    ),
)
