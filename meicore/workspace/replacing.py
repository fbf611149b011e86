"""The changes that replace all that an annotator has decided, for an import, a restored gold or a corrected text."""

from itertools import count

from meicore.store import Changes, Decision, Log, Member, Review
from meicore.story import Mention, Span, Status
from meicore.work import Seat, Work


def replacing(log: Log, work: Work) -> Changes:
    annotation = work.annotation
    reviews = {Review(e.id, span): True for e in annotation.entities for span in work.reviewed_for(e.id)}
    voices = {(v.span, v.role): v for v in annotation.voices if v.status != Status.SUGGESTED}
    return Changes(
        {**dict.fromkeys(log.decisions), **_decisions(work)},
        {**dict.fromkeys(log.cast), **_members(work, log)},
        {**dict.fromkeys(log.reviews), **reviews},
        {**dict.fromkeys(log.voices), **voices},
    )


def _decisions(work: Work) -> dict[Span, Decision]:
    everyone = frozenset(entity.id for entity in work.annotation.entities)

    def decision(mention: Mention) -> Decision:
        if mention.status == Status.REJECTED:
            return Decision(None, Status.REJECTED)
        ruled_out = work.ruled_out.get(mention.span, everyone) if mention.entity is None else frozenset()
        return Decision(mention.entity, mention.status, ruled_out)

    beneath = {span: Decision(None, ruled_out=ids) for span, ids in work.ruled_out.items()}
    mentions = (*work.dormant, *work.annotation.mentions)
    return beneath | {mention.span: decision(mention) for mention in mentions if mention.status != Status.SUGGESTED}


def _members(work: Work, log: Log) -> dict[str, Member]:
    """An entity that brings no seat keeps the one that it has here, or else takes the lowest number that is free."""
    wanted = {e.id: Seat(*log.cast[e.id][1:]) for e in work.annotation.entities if e.id in log.cast} | dict(work.seats)
    holders = {seat.number: id_ for id_, seat in wanted.items()}
    free = (number for number in count(1) if number not in holders)
    seats = {id_: wanted[id_] for id_ in holders.values()}
    return {e.id: Member(e, *(seats.get(e.id) or Seat(next(free)))) for e in work.annotation.entities}
