"""`mei train` on the user's gold: choose it, show the plan, and then the scores."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from meicore.cli.exchange import find_story, open_workspace
from meicore.cli.options import as_typed
from meicore.cli.output import listed, notice, write_output
from meicore.cli.progress import progress_bar
from meicore.errors import MeiError
from meicore.formats.files import printable
from meicore.paths import data_home
from meicore.training.gold import Reviewed
from meicore.training.holding_out import count_mentions
from meicore.workspace.gold_sources import Source, file_gold, library_gold
from meicore.workspace.tuning import EPOCHS, Outcome, Tuning, model_folder

_FEW_MENTIONS = 1_000


def choose_gold(titles: list[str], names: list[str], files: list[Path]) -> list[Source]:
    sources = [source for path in dict.fromkeys(files) for source in file_gold(path)]
    if titles or names or not files:
        with open_workspace() as workspace:
            records = [find_story(workspace, title) for title in titles] or workspace.stories()
            names = [as_typed(name) for name in names]
            sources += library_gold(workspace.versions, records, names, chosen=bool(titles))
    if not sources:
        raise MeiError("You have no saved gold. Review some passages in the app and save them as gold, or give --file.")
    return sources


def fine_tune(
    sources: Sequence[Source],
    start: Path | None,
    output: Path | None,
    name: str | None,
    *,
    fast: bool,
    epochs: int | None,
    encoder: Path | None,
    only_estimate: bool,
) -> None:
    home = data_home()
    folder = output or model_folder(home, name and as_typed(name))
    tuning = Tuning(sources, start, folder, fast=fast, epochs=epochs or EPOCHS, encoder=encoder)
    for source, gold in tuning.sources:
        version = source.file or f"gold “{source.work.origin.gold}”"
        notice(f"“{gold.story.title}”, {version}: {len(gold.mentions):,} reviewed mentions")
    notice(f"Learning from {_described(tuning.split.training)}.")
    notice(f"Holding out {_described(tuning.split.held_out)}.")
    notice(f"Fine-tuning {tuning.base.name} will take about {_duration(tuning.seconds)} on this machine.")
    if only_estimate:
        return
    notice("If it is stopped, the same command resumes it.")
    with progress_bar() as progress:
        outcome = tuning.run(home, progress)
    lines = [*_scores(outcome), "", *_verdict(tuning, outcome), f"The new model is in {folder}."]
    offered = f"The app offers it as “{folder.name}”. " if output is None else ""
    lines.append(f"{offered}Commands take it as --model {shlex.quote(str(folder))}")
    write_output("".join(f"{printable(line)}\n" for line in lines), None)


def _described(golds: Sequence[Reviewed]) -> str:
    return f"{count_mentions(golds):,} mentions in {listed([f'“{gold.story.title}”' for gold in golds])}"


def _duration(seconds: float) -> str:
    minutes = round(seconds / 60)
    if minutes < 2:
        return "a minute"
    return f"{minutes} minutes" if minutes < 100 else f"{minutes / 60:.1f} hours"


def _scores(outcome: Outcome) -> list[str]:
    rows = (("Before", outcome.before), ("After", outcome.after))
    return ["Held-out gold  Macro-F1  Micro-F1", *(f"{label:13}{a:10.1f}{b:10.1f}" for label, (a, b) in rows)]


def _verdict(tuning: Tuning, outcome: Outcome) -> list[str]:
    mentions = count_mentions(tuning.split.held_out)
    verdict = (
        f"The new model is better than {tuning.base.name} on the held-out gold."
        if outcome.is_better
        else f"The new model is not clearly better on the held-out gold. Keep to {tuning.base.name}, or add more gold."
    )
    doubt = f"With only {mentions} mentions held out, a difference of a few points may be chance."
    return [verdict, doubt] if mentions < _FEW_MENTIONS else [verdict]
