"""Put a task's passages to an LLM: several at once, none twice, and again or in halves when a reply is bad."""

import json
import logging
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from threading import Event, Lock
from typing import NamedTuple

from meicore.llm.briefing import without_notes
from meicore.llm.chat import Backend, BadReplyError, Fault, Reply, Request
from meicore.llm.passages import Passage, around, halves
from meicore.llm.planning import plan, request_for
from meicore.llm.replies import Replies, Usage
from meicore.llm.script import Tag
from meicore.llm.settings import MOST_AT_ONCE
from meicore.llm.tasks.task import Answer, Task
from meicore.model import Progress
from meicore.story import Span

_REMINDER = "\nThe last reply to this could not be used. Keep exactly to the format of the examples."
_MOST_SPLITS = 3
_MOST_BAD_REPLIES = 100
"""With none that was good."""
_MOST_OUTAGES = 6
"""In a row. A time-out counts as a quarter of one, since a shorter passage may cure it."""
_SECONDS_BETWEEN_REPORTS = 30
_log = logging.getLogger("meicore.llm")


class Found(NamedTuple):
    tags: list[Tag]
    failed: list[Span]


class _Failure(NamedTuple):
    span: Span
    fault: Fault


class Asker:
    """Serves one job. Enter it before asking; leaving it reports the tokens used."""

    def __init__(self, backend: Backend, replies: Replies, context: int, progress: Progress) -> None:
        self.context, self.progress, self.usage = context, progress, Usage()
        self._backend, self._replies = backend, replies
        self._stop, self._counting, self._held = Event(), Lock(), ExitStack()
        self._faults: Counter[Fault] = Counter()
        self._good = self._bad = 0
        self._outages, self._last_fault = 0.0, Fault.STRAYED
        self._reported = time.monotonic()

    def __enter__(self) -> "Asker":
        self._held.enter_context(self._backend.turn(self.progress))
        self._pool = ThreadPoolExecutor(self._backend.concurrency, "llm")
        return self

    def __exit__(self, *_: object) -> None:
        # Requests that are under way are paid for, so they are left to end in the cache.
        self._stop.set()
        self._pool.shutdown(wait=False, cancel_futures=True)
        self._held.close()
        for fault, count in self._faults.items():
            _log.warning("The LLM failed on %d %s, because %s.", count, "passage" + "s" * (count > 1), fault)
        if self.usage != Usage():
            self._replies.record(self.usage)
            _log.info("%s", self.usage)

    def run(self, task: Task, target: Span | Sequence[Span]) -> Found:
        passages, found, done = plan(task, target, self.context), Found([], []), 0
        for wave in _waves(passages, 1 if task.in_turn else MOST_AT_ONCE):
            futures = [self._pool.submit(self._settle, task, passage) for passage in wave]
            self._watch(futures, task.stage, done, len(passages))
            for outcome in (outcome for future in futures for outcome in future.result()):
                if isinstance(outcome, _Failure):
                    found.failed.append(outcome.span)
                    self._faults[outcome.fault] += 1
                    continue
                found.tags.extend(outcome.tags)
                if not task.in_turn:
                    task.learn(outcome)
            done += len(wave)
        self.progress(task.stage, done, done)
        return found

    def _watch(self, futures: list[Future[list[Answer | _Failure]]], stage: str, done: int, total: int) -> None:
        pending = set(futures)
        while pending:
            self.progress(stage, done + len(futures) - len(pending), total)
            ended, pending = wait(pending, timeout=0.25)
            for future in ended:
                future.result()
            if time.monotonic() - self._reported > _SECONDS_BETWEEN_REPORTS:
                self._reported = time.monotonic()
                _log.info("So far: %s", self.usage)

    def _settle(self, task: Task, passage: Passage, splits: int = 0) -> list[Answer | _Failure]:
        """Ask, ask again with a reminder, then split. A half is split at once, unless it is the smallest."""
        parts = halves(task.script.text, passage) if splits < _MOST_SPLITS else []
        keys, reminder = [], ""
        for _ in range(1 if splits and parts else 2):
            request = request_for(task, passage, self.context, reminder)
            keys.append(self._key(request))
            try:
                answer = self._answer(task, passage, request)
            except BadReplyError as error:
                fault, reminder = error.fault, "" if error.fault.is_outage else _REMINDER
                if fault.needs_less_text and parts:
                    break
            else:
                rest = [around(task.script.text, answer.left, passage.overlap)] if answer.left else []
                # Many mentions left over are a bad reply too, and must not be asked about without end.
                deeper = splits + (2 * len(answer.left) > len(passage.asked))
                if rest and deeper > _MOST_SPLITS:
                    self._replies.forget(keys[-1])  # or every later run would fail here from the cache
                    return [answer, _Failure(rest[0].span, Fault.STRAYED)]
                return [answer, *(outcome for part in rest for outcome in self._settle(task, part, deeper))]
        outcomes: list[Answer | _Failure] = [_Failure(passage.span, fault)]
        if parts and not fault.is_outage and not self._is_hopeless():
            outcomes = [outcome for part in parts for outcome in self._settle(task, part, splits + 1)]
        if all(isinstance(outcome, _Failure) for outcome in outcomes):
            for key in keys:  # so that the next run tries afresh
                self._replies.forget(key)
        return outcomes

    def _answer(self, task: Task, passage: Passage, request: Request) -> Answer:
        reply = self._reply(request)
        try:
            if reply.fault:
                raise BadReplyError(reply.fault)
            answer = task.read(passage, reply.text)
        except BadReplyError as error:
            self._bad, self._last_fault = self._bad + 1, error.fault
            raise
        self._good += 1
        if task.in_turn:
            task.learn(answer)
        return answer

    def _reply(self, request: Request) -> Reply:
        if self._stop.is_set():
            raise CancelledError
        reply = cached = self._replies.get(self._key(request))
        if reply is None:
            if self._is_hopeless():
                raise BadReplyError(self._last_fault)
            reply = self._backend.complete(request, self._stop)
            is_outage = bool(reply.fault and reply.fault.is_outage)
            lost = 1 if is_outage else 0.25 if reply.fault == Fault.TIMED_OUT else 0
            self._outages = self._outages + lost if lost else 0
            if not is_outage:
                self._replies.put(self._key(request), reply)
        with self._counting:
            self.usage.add(reply, reused=cached is not None)
            if cached is None:
                self._replies.record(self.usage)
        return reply

    def _is_hopeless(self) -> bool:
        return self._outages >= _MOST_OUTAGES or (self._bad >= _MOST_BAD_REPLIES and not self._good)

    def _key(self, request: Request) -> str:
        return json.dumps([self._backend.identity, *(without_notes(m["content"]) for m in request.messages)])


def _waves(passages: Sequence[Passage], largest: int) -> Iterator[Sequence[Passage]]:
    """Each wave is told what the earlier ones learned. They start small, while the cast is being introduced."""
    start, size = 0, 1
    while start < len(passages):
        yield passages[start : start + size]
        start, size = start + size, min(2 * size, largest)
