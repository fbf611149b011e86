"""Take all the work off a desk as one value, and put such a value on a desk."""

from dataclasses import replace

from meicore.store import DeskRecord, Log, Store
from meicore.story import Annotation, Mention, Status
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
        suggested = _suggested(work.annotation)
        if suggested.model or suggested.mentions or suggested.voices:
            store.add_run(record.id, suggested, log.basis)


def _work(annotation: Annotation, log: Log) -> Work:
    reviews = {id_: tuple(ranges.merge(r.span for r in log.reviews if r.entity == id_)) for id_ in sorted(log.cast)}
    decisions = sorted(log.decisions.items())
    return Work(
        annotation,
        seats={id_: Seat(member.number, member.colour) for id_, member in log.cast.items()},
        reviews={id_: spans for id_, spans in reviews.items() if spans != annotation.reviewed},
        ruled_out={span: d.ruled_out for span, d in decisions if d.entity is None and d.status != Status.REJECTED},
        dormant=tuple(
            Mention(*span, annotation.text[slice(*span)], d.entity, status=d.status)
            for span, d in decisions
            if d.entity is not None and d.entity not in log.cast
        ),
    )


def _suggested(annotation: Annotation) -> Annotation:
    mentions = tuple(mention for mention in annotation.mentions if mention.status == Status.SUGGESTED)
    voices = tuple(voice for voice in annotation.voices if voice.status == Status.SUGGESTED)
    return replace(annotation, mentions=mentions, voices=voices)
