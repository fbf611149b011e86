"""Change a stored story's chapters and what is left out of it. The text is the same, so each desk stays as it is."""

from meicore.errors import MeiError
from meicore.store import Changes, DeskRecord, Review, Store, StoryRecord
from meicore.store.choices import Choices
from meicore.store.history import History
from meicore.story import Span, Status, Story
from meicore.text import ranges
from meicore.workspace import transfer
from meicore.workspace.revising import refuse_outdated


def set_outline(store: Store, record: StoryRecord, story: Story) -> None:
    """All or nothing. Gold stays on the revision for which it was saved, so its scores do not change."""
    old, history, choices = store.story(record.revision_id), History(store.database), Choices(store.database)
    if story.text != old.text:
        raise MeiError("These chapters are for another text. Open the story’s contents again.")
    kept = [part for span in old.excluded for part in ranges.subtract(span, story.excluded)]
    with store.database.writing():
        refuse_outdated(store, record)
        revision_id = history.add_revision(record.id, story)
        history.move_desks(record.revision_id, revision_id)
        choices.add(revision_id, list(choices.standing(record.revision_id).values()))
        for desk in history.desks(revision_id) if story.excluded != old.excluded else ():
            _reopen(store, desk, kept)
            _drop_stray_suggestions(store, desk)


def _reopen(store: Store, desk: DeskRecord, kept: list[Span]) -> None:
    """A review of the whole story covers matter that its annotator never saw. Decisions in it show that they did."""
    log = store.log(desk.id)

    def plan() -> Changes:
        unseen = [span for span in kept if not any(map(span.overlaps, log.decisions))]
        reviews = [review for review in log.reviews if any(map(review.span.overlaps, unseen))]
        rest = {Review(entity, part): True for entity, span in reviews for part in ranges.subtract(span, unseen)}
        return Changes(reviews={**dict.fromkeys(reviews), **rest})

    log.append("reopening kept matter for review", plan)


def _drop_stray_suggestions(store: Store, desk: DeskRecord) -> None:
    """Decisions in what is now left out lie dormant, but a suggestion there would be shown on the page before."""
    shown = transfer.take(store, desk).annotation
    suggested = transfer.suggested(shown)
    before = [*(m.status for m in shown.mentions), *(v.status for v in shown.voices)].count(Status.SUGGESTED)
    if len(suggested.mentions) + len(suggested.voices) < before:
        log = store.log(desk.id)
        log.refresh()
        store.add_run(desk.id, suggested, log.basis)
