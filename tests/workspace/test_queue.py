"""The queue of jobs, with work that the tests control."""

from contextlib import closing
from threading import Event

import pytest

from meicore.errors import MeiError
from meicore.workspace.jobs import KEPT_RESULTS, MAX_WAITING, Job, Jobs, Rank

PATIENCE = 60


class Slow:
    def __init__(self):
        self.begun, self.go_on, self.starts = Event(), Event(), 0

    def __call__(self, progress):
        self.starts += 1
        progress("Reading", 1, 4)
        self.begun.set()
        while not self.go_on.wait(0.005):
            progress("Reading", 1, 4)
        return "slow"


def quick(progress):
    progress("Linking", 0, 1)
    return "quick"


@pytest.fixture
def jobs():
    with closing(Jobs()) as opened:
        yield opened


def test_jobs_run_one_at_a_time_are_not_started_twice_and_can_be_stopped(jobs):
    slow = Slow()
    first = jobs.add(1, "read", Job(slow, Rank.LONG))
    assert slow.begun.wait(PATIENCE)
    second = jobs.add(2, "read", Job(quick))
    assert jobs.add(1, "read", Job(slow)) is first
    assert (first.stage, first.fraction, second.wait(0.05)) == ("Reading", 0.25, None)
    first.stop()
    assert (second.wait(PATIENCE), first.result, first.error) == ("quick", None, None)


def test_a_long_job_that_can_restart_steps_aside_for_a_quick_one(jobs):
    slow = Slow()
    novel = jobs.add(1, "read", Job(slow, Rank.LONG, can_restart=True))
    assert slow.begun.wait(PATIENCE)
    assert (jobs.add(2, "read", Job(quick)).wait(PATIENCE), novel.is_active) == ("quick", True)
    slow.go_on.set()
    assert (novel.wait(PATIENCE), slow.starts) == ("slow", 2)


def test_a_job_waits_between_its_steps_for_as_long_as_it_is_told():
    is_free = Event()
    with closing(Jobs(is_free.wait)) as jobs:
        job = jobs.add(1, "link", Job(quick))
        assert job.wait(0.05) is None
        is_free.set()
        assert job.wait(PATIENCE) == "quick"


def test_a_failed_job_says_so_and_the_next_still_runs(jobs):
    failed, following = jobs.add(1, "a", Job(lambda progress: 1 / 0)), jobs.add(1, "b", Job(quick))
    assert following.wait(PATIENCE) == "quick"
    assert "ZeroDivisionError" in failed.error


def test_neither_the_queue_nor_the_results_grow_without_end(jobs):
    for number in range(2 * KEPT_RESULTS):
        jobs.add(number, "link", Job(quick)).wait(PATIENCE)
    assert (jobs.find(0, "link"), jobs.find(number, "link").result) == (None, "quick")
    for number in range(MAX_WAITING):
        jobs.add(number, "read", Job(Slow()))
    with pytest.raises(MeiError, match="jobs are waiting already"):
        jobs.add(0, "more", Job(quick))


def test_the_queue_outlives_a_panic_in_a_library(jobs):
    def panic(_):
        raise SystemExit

    failed = jobs.add(1, "read", Job(panic))
    assert jobs.add(1, "link", Job(quick)).wait(PATIENCE) == "quick"
    assert "The model failed" in failed.error
