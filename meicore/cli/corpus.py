"""`mei tag FOLDER`: what the user is told, and which crew does the work."""

from collections import Counter
from functools import partial
from pathlib import Path

import typer

from meicore.cli.output import check_output, error_in, listed, make_folder, notice
from meicore.cli.progress import log, progress_bar
from meicore.corpus.casts import CastChoice, Casts, read_casts
from meicore.corpus.folder import SUMMARY, Corpus, find_corpus
from meicore.corpus.run import Crew, Run
from meicore.corpus.summary import SUFFIXES, Row, State, write_summary
from meicore.corpus.worker import Setup, in_this_process
from meicore.errors import MeiError


def tag_folder(
    folder: Path,
    out: Path | None,
    setup: Setup,
    choice: CastChoice,
    summary: Path | None,
    workers: int | None,
    scheduler: str | None,
) -> None:
    if out is None or out.is_file():
        raise MeiError(f"{folder} is a folder, so its results need a folder too. Name one with -o.")
    summary = summary or out / SUMMARY
    if summary.suffix.lower() not in SUFFIXES:
        raise MeiError(f"A summary cannot be written as {summary.name}. End the name in {' or '.join(SUFFIXES)}.")
    corpus = find_corpus(folder, out, setup.format.suffix, choice.path)
    casts = read_casts(choice, corpus.stories)
    crew = _crew(workers and min(workers, len(corpus.stories)), scheduler)
    make_folder(out)
    check_output(summary, [choice.path])
    if summary.resolve() in {out.resolve() / source.result for source in corpus.stories.values()}:
        raise MeiError(f"{summary} is where a story's result goes. Choose another name for the summary.")
    _introduce(corpus, casts)
    with progress_bar() as progress:
        run = Run(corpus, casts, setup, progress, _Log())
        try:
            run.tag(crew)
        finally:
            write_summary(run.rows, summary)
            counts = Counter(row.status for row in run.rows)
            tally = ", ".join(f"{counts[state]:,} {state}" for state in State if counts[state])
            notice(f"Stories: {tally}. The summary is {summary}.")
    if counts[State.FAILED]:
        raise typer.Exit(1)


def _crew(workers: int | None, scheduler: str | None) -> Crew:
    if workers and scheduler:
        raise MeiError("A scheduler brings its own workers. Give --workers or --scheduler, not both.")
    if scheduler is None and (workers or 1) == 1:
        return in_this_process
    try:
        from meicore.corpus import cluster
    except ModuleNotFoundError:
        raise MeiError("Several workers need Dask. Install it with: pip install 'mei-workbench[cluster]'") from None
    if scheduler is None:
        return partial(cluster.on_local_workers, workers or 1)
    return partial(cluster.on_scheduler, scheduler)


def _introduce(corpus: Corpus, casts: Casts) -> None:
    if corpus.passed_over:
        notice(f"Passed over, as not stories: {listed(corpus.passed_over)}.")
    if casts.strays:
        notice(f"In the table of casts, but not in the folder: {listed(casts.strays)}.")
    if casts.shared:
        notice(f"Looked for in every story: {listed([entity.name for entity in casts.shared])}.")
    elif uncast := [story for story in corpus.stories if story not in casts.own]:
        notice(f"No cast was given, so one is suggested, for {listed(uncast)}.")


class _Log:
    """A line as each story begins and ends. Those finished by an earlier run only count."""

    def begun(self, story: str) -> None:
        log(f"Starting {story}")

    def settled(self, row: Row, done: int, total: int) -> None:
        count = f"[{done:,}/{total:,}]"
        if row.error:
            log(f"{count} {error_in(row.story, row.error)}")
        elif row.status == State.TAGGED and (facts := row.facts):
            figures = f"{facts.mentions:,} mentions in {facts.words:,} words, {facts.seconds:,.0f} s"
            log(f"{count} Tagged {row.story}: {figures}. {facts.warnings}".rstrip())
