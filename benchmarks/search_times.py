"""Time searches of one long novel and of a library: python benchmarks/search_times.py TAGGED.json

The tagged novel is repeated until it has 200,000 words, and stored 100 times in a data folder that is then thrown
away. Every story has the character, which is the worst case. A search is timed from the database to its first page.
"""

import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import typer

from meicore import Annotation, Span, Story
from meicore.analysis import Query, search
from meicore.formats.json import loads
from meicore.workspace import Workspace
from meicore.workspace.exploring import Explorer


def lengthened(novel: Annotation, words: int) -> Annotation:
    size = len(novel.text)
    length = size * words // len(novel.text.split())
    shifts = range(0, length, size)
    mentions = [replace(m, start=m.start + by, end=m.end + by) for by in shifts for m in novel.mentions]
    voices = [replace(v, span=Span(v.span.start + by, v.span.end + by)) for by in shifts for v in novel.voices]
    return replace(
        novel,
        story=Story((novel.text * len(shifts))[:length]),
        mentions=tuple(mention for mention in mentions if mention.end <= length),
        voices=tuple(voice for voice in voices if voice.span.end <= length),
    )


def timed(label: str, work: Callable[[], object], repeats: int = 5) -> None:
    walls, processor = [], time.process_time()
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        walls.append(time.perf_counter() - started)
    processor = (time.process_time() - processor) / repeats
    typer.echo(f"{label}: {1000 * median(walls):,.0f} ms (processor {1000 * processor:,.0f} ms)")


def main(tagged: Path, words: int = 200_000, novels: int = 100) -> None:
    novel = lengthened(loads(tagged.read_bytes()), words)
    names = {entity.id: entity.name for entity in novel.entities}
    first, second = (names[entity] for entity, _ in Counter(m.entity for m in novel.mentions).most_common(2))
    queries = {
        "every mention": Query(first),
        "sorted by left context": Query(first, sort="left"),
        "in speech, near a word and a character": Query(first, place="speech", near="th*", company=second),
    }
    with (
        TemporaryDirectory() as home,
        closing(Workspace(Path(home))) as workspace,
    ):
        explorer = Explorer(workspace)
        for number in range(novels):
            record = workspace.add_story(replace(novel.story, title=f"Novel {number}"))
            desk = workspace.desk(record)
            desk.add_entities(novel.entities)
            desk.show(novel)
        timed("Indexing the library, once", explorer.casts, 1)
        typer.echo(f"{first} has {len(search([explorer.book(record)], Query(first))):,} mentions in each novel.")

        def in_one(query: Query) -> object:
            return search([explorer.book(record)], query)[:50]

        for name, query in queries.items():
            timed(f"One novel, {name}", partial(in_one, query))
            timed(f"{novels} novels, {name}", partial(lambda query: explorer.search(query)[:50], query))
        timed("One novel, every line as a frame", lambda: search([explorer.book(record)], Query(first)).to_pandas())
        in_one(Query(first))
        workspace.desk(record).reject([novel.mentions[0].span])
        timed("One novel, straight after a correction", partial(in_one, Query(first)), 1)


if __name__ == "__main__":
    typer.run(main)
