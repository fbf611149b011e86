"""Tagging one story, wherever that happens. Bytes come in and bytes go out, so a worker needs none of our files."""

import logging
import socket
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from logging.handlers import QueueHandler
from pathlib import Path, PurePosixPath
from queue import SimpleQueue
from threading import Lock
from typing import Self

from meicore.errors import MeiError
from meicore.formats import read_story
from meicore.formats.outgoing import Format, dumps
from meicore.model import Progress, about, no_progress
from meicore.story import Annotation, Entity, Story
from meicore.tagger import Tagger, load
from meicore.text.ranges import told
from meicore.version import VERSION
from meicore.work import Work

_WARM_UP = Story("The encoder loads when it first reads.")
# A worker with several threads still holds one model, and one story in memory.
_one_at_a_time = Lock()


@dataclass(frozen=True)
class Setup:
    """All that the stories of a run have in common."""

    model: str
    format: Format = Format.JSON
    fast: bool = False
    encoder: Path | None = None
    base_url: str | None = None
    strategy: str | None = None
    maker: str = ""
    """The exact model and release, which every worker must have."""

    def load(self) -> Tagger:
        tagger = load(self.model, fast=self.fast, encoder=self.encoder, base_url=self.base_url, strategy=self.strategy)
        return replace(tagger, keep_readings=False)

    def pinned(self) -> Self:
        return replace(self, maker=_maker(self.load()))


@dataclass(frozen=True)
class Order:
    story: str
    """Its path within the folder."""
    data: bytes
    cast: tuple[Entity, ...] | None
    narrator: str | None


@dataclass(frozen=True)
class Facts:
    title: str
    words: int
    mentions: int
    entities: str
    cast: str
    model: str | None
    model_version: str | None
    seconds: float
    warnings: str


@dataclass(frozen=True)
class Outcome:
    """It has both a result and an error if an LLM failed on some passages."""

    story: str
    result: bytes | None = None
    facts: Facts | None = None
    error: str = ""


def in_this_process(setup: Setup, orders: Iterable[Order], progress: Progress) -> Iterator[Outcome]:
    setup.load().model.read(_WARM_UP, progress)  # so that a download shows its progress
    return (carry_out(setup, order, about(order.story, progress)) for order in orders)


def carry_out(setup: Setup, order: Order, progress: Progress = no_progress) -> Outcome:
    """A story's failure is an outcome. The model's failure to load is raised, since every story would meet it."""
    with _one_at_a_time:
        tagger = _ready(setup)
        try:
            return _tag(tagger, order, setup.format, progress)
        except MeiError as error:
            return Outcome(order.story, error=str(error))
        except Exception as error:  # noqa: BLE001 (whatever one file does, the others are still wanted)
            return Outcome(order.story, error=f"{type(error).__name__}: {error}. Tag it alone to see the details.")


@lru_cache(maxsize=1)
def _ready(setup: Setup) -> Tagger:
    tagger = setup.load()
    if _maker(tagger) != setup.maker:
        raise MeiError(
            f"A worker on {socket.gethostname()} has {_maker(tagger)}, and this run needs {setup.maker}. "
            "Give the workers the same release and settings, and start them again."
        )
    tagger.model.read(_WARM_UP)
    return tagger


def _maker(tagger: Tagger) -> str:
    return f"{tagger.model.name} {tagger.model.version} of MEI Workbench {VERSION}"


def _tag(tagger: Tagger, order: Order, format_: Format, progress: Progress) -> Outcome:
    began = time.perf_counter()
    with _collecting_warnings() as warnings:
        story = read_story(order.data, PurePosixPath(order.story).name)
        result = tagger.tag(story, order.cast, order.narrator, progress)
    content = dumps(Work(result), format_)
    facts = Facts(
        title=story.title,
        words=sum(len(story.text[slice(*part)].split()) for part in told(story)),
        mentions=len(result.mentions),
        entities=_tally(result),
        cast="suggested" if order.cast is None else "given",
        model=result.model,
        model_version=result.model_version,
        seconds=round(time.perf_counter() - began, 2),
        warnings=" ".join([*warnings, *(f"Nothing matched {entity.name!r}." for entity in result.unmatched)]),
    )
    error = f"The model failed on {len(result.untagged):,} of its passages." if result.untagged else ""
    return Outcome(order.story, content.encode() if isinstance(content, str) else content, facts, error)


def _tally(result: Annotation) -> str:
    counts = Counter(mention.entity for mention in result.mentions)
    return "; ".join(f"{entity.name} ({counts[entity.id]})" for entity in result.entities)


@contextmanager
def _collecting_warnings() -> Iterator[list[str]]:
    """In a worker's log they would be lost, and would not say which story they are about."""
    records: SimpleQueue[logging.LogRecord] = SimpleQueue()
    logger, handler = logging.getLogger("meicore"), QueueHandler(records)
    handler.setLevel(logging.WARNING)
    logger.addHandler(handler)
    warnings: list[str] = []
    try:
        yield warnings
    finally:
        logger.removeHandler(handler)
        warnings += (records.get().getMessage() for _ in range(records.qsize()))
