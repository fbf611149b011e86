"""What the models do for a workspace: suggest a cast, tag a desk's story, and any other job that a page starts."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from threading import Lock
from typing import Any

from meicore.errors import MeiError
from meicore.model import Cost, Model, Progress, Reading, Suggestion
from meicore.readings import Readings, is_finished
from meicore.store import Run, Store, StoryRecord
from meicore.story import Story
from meicore.tagger import DEFAULT_MODEL, make_cast
from meicore.workspace.catalogue import Catalogue, Loader, sized
from meicore.workspace.desk import Desk
from meicore.workspace.jobs import Job, Jobs, Rank, Result
from meicore.workspace.relinking import Engine, Relinker
from meicore.workspace.tagging import Outcome, Tagging
from meicore.workspace.tickets import Task, Ticket, Tickets, job_name

QUICK_STORY_WORDS = 6_000
MOST_CRASHES = 3
_NO_TEXT = 0
_GIVEN_UP = (
    f"The app went down {MOST_CRASHES} times while it read this story, so the work was not taken up again. "
    "The memory may have run out: close other programs, or choose the fast size, and start it again."
)


class Models:
    """Each task starts a job, and has a twin that finds the latest such job."""

    def __init__(self, store: Store, readings: Readings, load: Loader) -> None:
        home = store.database.path.parent
        self._store, self.readings = store, readings
        self.catalogue = Catalogue(home, load)
        self.tagging = Tagging(readings, home / "untagged")
        self.relinker = Relinker(self._engine)
        self.jobs = Jobs(self.relinker.give_way)
        self._tickets = Tickets(home / "jobs")
        self._queueing = Lock()

    def close(self) -> None:
        self.relinker.close()
        self.jobs.close()

    def model(self, name: str) -> Model:
        """This takes seconds the first time, so it is for jobs, and never for drawing a page."""
        return self.catalogue.load(name)

    def reading(self, model: Model, story: Story, progress: Progress) -> Reading:
        """For jobs. Only what has not been read before is read."""
        return self.readings.get(model, story, progress)

    def has_read(self, story: Story, name: str) -> bool:
        profile = self.catalogue.profiles().get(name)
        return profile is not None and self.readings.has(story, profile.reader)

    def is_quick(self, record: StoryRecord, story: Story, name: str = DEFAULT_MODEL) -> bool:
        """Whether that model's reading of the story takes seconds at most, and so may start unasked."""
        return record.words <= QUICK_STORY_WORDS or self.has_read(story, self.catalogue.cast_model(name))

    def start(
        self,
        revision_id: int,
        name: Hashable,
        work: Callable[[Progress], Result],
        on_end: Callable[[], None] | None = None,
    ) -> Job[Result]:
        """Queue work on a text. A job of that name that is still under way is returned instead."""
        record = self._record(revision_id)
        is_short = record is not None and record.words <= QUICK_STORY_WORDS
        return self.jobs.add(revision_id, name, Job(work, Rank.QUICK if is_short else Rank.LONG, on_end=on_end))

    def find(self, revision_id: int, name: Hashable) -> Job[Any] | None:
        """The latest such job. Only the most recent results are kept, and none outlasts a restart."""
        return self.jobs.find(revision_id, name)

    def survey(self) -> Job[None] | None:
        """Have the catalogue learn of the models that it does not know yet. Returns the job while it is under way."""

        def work(progress: Progress) -> None:
            for done, name in enumerate(unknown):
                progress("Timing this computer", done, len(unknown))
                with suppress(MeiError):  # whoever runs that model will be told
                    self.model(name)

        unknown, name = self.catalogue.unknown(), ("survey", *self.catalogue.tuned())
        job = self.find(_NO_TEXT, name) or (self.jobs.add(_NO_TEXT, name, Job(work)) if unknown else None)
        return job if job and job.is_active else None

    def suggest_cast(self, desk: Desk, name: str = DEFAULT_MODEL) -> Job[list[Suggestion]]:
        """From the reading that the named model will use."""
        return self._queue(Ticket(task="cast", desk=desk.record, model=self.catalogue.cast_model(name)), desk)

    def cast_job(self, desk: Desk) -> Job[list[Suggestion]] | None:
        return self.find(desk.record.revision_id, job_name("cast", desk.record))

    def tag(self, desk: Desk, name: str, agreed: Cost | None = None) -> Job[Outcome]:
        """Put new suggestions on the desk. A model that has a cost only says what it is, unless that is `agreed`."""
        make_cast(desk.sheet().cast)
        job = self._queue(Ticket(task="tag", desk=desk.record, model=name), desk, agreed)
        # Or the story would be read at two sizes.
        is_other = self._at_work(desk, "cast") not in (None, self.catalogue.cast_model(name))
        if is_other and (casting := self.cast_job(desk)):
            casting.stop()
            self.suggest_cast(desk, name)
        return job

    def tag_job(self, desk: Desk) -> Job[Outcome] | None:
        return self.find(desk.record.revision_id, job_name("tag", desk.record))

    def last_chosen(self, desk: Desk) -> str | None:
        """The model that is at work for the desk, or else the one that made its suggestions."""
        run = desk.sheet().run
        made = run and (self.catalogue.local_name(run.model) or run.model)
        return self._at_work(desk, "tag") or self._at_work(desk, "cast") or made

    def namesakes(self, desk: Desk, name: str) -> list[Suggestion]:
        """The different people whom a name may mean. There are none until the story has been read."""
        for reader in (sized(DEFAULT_MODEL, fast=False), sized(DEFAULT_MODEL, fast=True), *self.catalogue.tuned()):
            if self.has_read(desk.story, reader):
                model = self.model(reader)
                reading = self.readings.recall(model, desk.story)
                return [] if reading is None else model.namesakes(reading, name)
        return []

    def cancel(self, record: StoryRecord) -> None:
        """Stop the jobs on this story. What they have read is kept."""
        for revision_id, job in self.jobs.active():
            if revision_id == record.revision_id:
                job.stop()

    def stop(self, record: StoryRecord) -> None:
        """For a text that is deleted or replaced: drop its jobs, and all that came of them."""
        self.jobs.drop(record.revision_id)
        self._tickets.close_all(record.revision_id)
        self.tagging.forget(record.revision_id)

    def resume(self) -> None:
        """Take up the jobs that the last run of the app left unfinished."""
        annotators = {annotator.id for annotator in self._store.annotators()}
        for ticket in self._tickets.left_over():
            owners = ticket.desk.revision_id, ticket.desk.annotator_id
            if not (self._record(owners[0]) and owners[1] in annotators and self._store.desk(*owners) == ticket.desk):
                self._tickets.close(ticket)
            elif ticket.crashes >= MOST_CRASHES:
                self.jobs.add(owners[0], ticket.name, Job.failed(_GIVEN_UP))
            else:
                self._queue(ticket)

    def _queue(self, ticket: Ticket, desk: Desk | None = None, agreed: Cost | None = None) -> Job[Any]:
        def work(progress: Progress) -> Outcome | list[Suggestion]:
            with self._tickets.running(ticket):
                opened, model = desk or Desk(self._store, ticket.desk), self.model(ticket.model)
                if ticket.task == "tag":
                    return self.tagging.run(opened, model, ticket.model, agreed, progress)
                return model.suggest_cast(self.reading(model, opened.story, progress), progress)

        record = self._record(ticket.desk.revision_id)
        is_quick = record and desk and not agreed and self.is_quick(record, desk.story, ticket.model)
        rank = Rank.QUICK if is_quick else Rank.LONG if ticket.task == "tag" else Rank.SPARE
        job = Job(work, rank, can_restart=agreed is None, on_end=lambda: self._tickets.close(ticket))
        with self._queueing:
            if (earlier := self.find(ticket.desk.revision_id, ticket.name)) and earlier.is_active:
                return earlier
            self.jobs.check_room()
            self._tickets.open(ticket)
            return self.jobs.add(ticket.desk.revision_id, ticket.name, job)

    def _at_work(self, desk: Desk, task: Task) -> str | None:
        ticket = self._tickets.find(job_name(task, desk.record))
        return ticket.model if ticket else None

    def _record(self, revision_id: int) -> StoryRecord | None:
        return next((record for record in self._store.stories() if record.revision_id == revision_id), None)

    def _engine(self, story: Story, run: Run) -> Engine | None:
        """What made the run, if it can link again at once. An LLM is never even loaded."""
        if not self.readings.is_begun(story) or not (name := self.catalogue.local_name(run.model)):
            return None
        model = self.model(name)
        is_fit = model.cheap_linking and model.version == run.model_version
        reading = self.readings.recall(model, story) if is_fit else None
        return Engine(model, reading) if reading is not None and (is_finished(reading) or not run.entities) else None
