"""Take all the work off a desk as one value, and put such a value on a desk."""

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import replace

from meicore.store import DeskRecord, Log, Store
from meicore.story import Annotation, Mention, Status, Story
from meicore.text import ranges
from meicore.work import Seat, Work
from meicore.workspace.desk import Desk
from meicore.workspace.replacing import replacing


def take(store: Store, record: DeskRecord) -> Work:
    """It opens the desk afresh, so that a transaction which fails leaves no trace in a desk that is in use."""
    log = store.log(record.id)
    while True:
        log.refresh()
        seen, annotation = log.last_action, Desk(store, record).sheet().annotation()
        log.refresh()
        if log.last_action == seen:
            return _work(annotation, log)


def put(store: Store, record: DeskRecord, work: Work, label: str | None) -> None:
    """Replace what is on the desk, as one step to undo. With no label it is the desk's starting point instead."""
    log = store.log(record.id)
    with store.database.writing():
        if label:
            log.append(label, lambda: replacing(log, work))
        else:
            log.amend(lambda: replacing(log, work))
        log.refresh()
        run = suggested(work.annotation)
        if run.model or run.mentions or run.voices:
            store.add_run(record.id, run, log.basis)


def _work(annotation: Annotation, log: Log) -> Work:
    reviews = {id_: tuple(ranges.merge(r.span for r in log.reviews if r.entity == id_)) for id_ in sorted(log.cast)}
    decisions, is_told = sorted(log.decisions.items()), _told_at(annotation.story)
    return Work(
        annotation,
        seats={id_: Seat(member.number, member.colour) for id_, member in log.cast.items()},
        reviews={id_: spans for id_, spans in reviews.items() if spans != annotation.reviewed},
        ruled_out={span: d.ruled_out for span, d in decisions if d.entity is None and d.status != Status.REJECTED},
        dormant=tuple(
            Mention(*span, annotation.text[slice(*span)], d.entity, status=d.status)
            for span, d in decisions
            if (d.entity is not None and d.entity not in log.cast) or not is_told(span.start)
        ),
    )


def suggested(annotation: Annotation) -> Annotation:
    """The suggestions alone, less any that start in excluded matter."""
    is_told = _told_at(annotation.story)
    mentions = tuple(m for m in annotation.mentions if m.status == Status.SUGGESTED and is_told(m.start))
    voices = tuple(v for v in annotation.voices if v.status == Status.SUGGESTED and is_told(v.span.start))
    return replace(annotation, mentions=mentions, voices=voices)


def _told_at(story: Story) -> Callable[[int], bool]:
    edges = [edge for span in ranges.merge(story.excluded) for edge in span]
    return lambda offset: bisect_right(edges, offset) % 2 == 0
