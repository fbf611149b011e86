"""What the readers of full coreference share: numbered lines, brackets, and clusters as an annotation."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from meicore.formats.files import decode
from meicore.formats.naming import designative_phrase
from meicore.story import Annotation, Entity, Mention, Span, Status, Story


class MalformedError(Exception):
    """What is wrong with the line being read."""


class Brackets:
    """Mentions that open and close on numbered words. Within one cluster, the last to open is the first to close."""

    def __init__(self) -> None:
        self._closed: list[tuple[int, int, str]] = []
        self._open: dict[str, list[tuple[int, int]]] = defaultdict(list)

    def open(self, cluster: str, word: int, line: int) -> None:
        self._open[cluster].append((word, line))

    def close(self, cluster: str, word: int) -> None:
        if not self._open[cluster]:
            raise MalformedError(f"a mention of cluster {cluster} closes, but none is open")
        self._closed.append((self._open[cluster].pop()[0], word, cluster))

    def finish(self) -> list[tuple[int, int, str]]:
        """Each mention's first word, last word and cluster, in the order that they closed."""
        if unclosed := [(line, cluster) for cluster, opened in self._open.items() for _, line in opened]:
            line, cluster = min(unclosed)
            raise MalformedError(f"the mention of cluster {cluster} that opens on line {line} never closes")
        return self._closed


def numbered_lines(data: bytes, filename: str) -> Iterator[tuple[int, str]]:
    return enumerate(re.split(r"\r\n?|\n", decode(data, filename)), start=1)


def full_coreference(
    story: Story, spans: Iterable[tuple[Span, str]], names: Mapping[str, str] | None = None
) -> Annotation:
    """Reviewed throughout, with every cluster an entity. One that the file does not name gets the paper's phrase."""
    ordered = sorted(set(spans), key=lambda pair: (pair[0].start, -pair[0].end, pair[1]))
    mentions = tuple(Mention(*span, story.text[slice(*span)], id_, status=Status.CHECKED) for span, id_ in ordered)
    wordings: dict[str, list[str]] = defaultdict(list)
    for mention in mentions:
        wordings[str(mention.entity)].append(" ".join(mention.text.split()))
    entities = (Entity((names or {}).get(id_) or designative_phrase(own), id_) for id_, own in wordings.items())
    return Annotation(story, tuple(entities), mentions, reviewed=(Span(0, len(story.text)),))
