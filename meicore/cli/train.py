"""`mei train`: fine-tune a model on saved gold, or make one from the corpora."""

import shlex
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from meicore.cli import options
from meicore.cli.output import notice
from meicore.cli.progress import progress_bar
from meicore.errors import MeiError

if TYPE_CHECKING:
    from meicore.training.recipe import Schedule

_GOLD, _DATA = "Fine-tuning on your gold", "Training on DATA"


def train(
    data: Annotated[
        Path | None, typer.Argument(help="A folder of corpora, to train on instead of your gold: see docs/training.md.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FOLDER", help="By default, where the app finds it.")
    ] = None,
    start: Annotated[
        Path | None, typer.Option("--model", metavar="FOLDER", help="Start from these weights, not the shipped ones.")
    ] = None,
    fast: options.Fast = False,
    epochs: Annotated[int | None, typer.Option(min=1, metavar="N", help="Passes over the training data.")] = None,
    encoder: options.EncoderFolder = None,
    name: Annotated[str | None, typer.Option(help="What the app calls the new model.", rich_help_panel=_GOLD)] = None,
    titles: Annotated[
        list[str] | None,
        typer.Option("--story", metavar="TITLE", help="Only this story's gold. Repeat it.", rich_help_panel=_GOLD),
    ] = None,
    golds: Annotated[
        list[str] | None,
        typer.Option("--gold", metavar="NAME", help="Versions of this name, not the latest.", rich_help_panel=_GOLD),
    ] = None,
    files: Annotated[
        list[Path] | None,
        typer.Option("--file", metavar="FILE", help="Gold from a file, not the library.", rich_help_panel=_GOLD),
    ] = None,
    estimate: Annotated[
        bool, typer.Option("--estimate", help="Show the plan and the time, and stop.", rich_help_panel=_GOLD)
    ] = False,
    labels: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="The model-labelled passages.", rich_help_panel=_DATA)
    ] = None,
    free_labels: Annotated[
        int, typer.Option(min=0, metavar="WORDS", help="Train on with labels made from novels.", rich_help_panel=_DATA)
    ] = 0,
    distil: Annotated[
        int, typer.Option(min=0, metavar="WORDS", help="Train on with a teacher's readings.", rich_help_panel=_DATA)
    ] = 0,
    teachers: Annotated[
        list[Path] | None,
        typer.Option(
            "--teacher", metavar="FOLDER", help="By default, the accurate model. Repeat it.", rich_help_panel=_DATA
        ),
    ] = None,
    learning_rate: Annotated[float | None, typer.Option(min=1e-6, metavar="RATE", rich_help_panel=_DATA)] = None,
    seed: Annotated[int, typer.Option(min=0, max=10**6, metavar="N", rich_help_panel=_DATA)] = 0,
) -> None:
    """Fine-tune MEIRa on your saved gold. If it is stopped, the same command resumes it."""
    _refuse_if(start and fast, "Give --model or --fast, not both: a folder of weights has its own size.")
    _refuse_if(start and not start.is_dir(), f"There is no folder {start}. Give --model a folder of weights.")
    if data is None:
        for_data = labels or free_labels or distil or teachers or learning_rate or seed
        _refuse_if(for_data, f"The options under “{_DATA}” in --help need DATA, the folder of corpora.")
        _refuse_if(name and output, "Give --name or -o, not both: a model is called after its folder.")
        from meicore.cli.tune import choose_gold, fine_tune

        sources = choose_gold(titles or [], golds or [], files or [])
        fine_tune(sources, start, output, name, fast=fast, epochs=epochs, encoder=encoder, only_estimate=estimate)
        return
    for_gold = name or titles or golds or files or estimate
    _refuse_if(not data.is_dir(), f"{data} is not a folder of corpora. For your own gold, give --file or --story.")
    _refuse_if(for_gold, "--name, --story, --gold, --file and --estimate are for your own gold. Leave out DATA.")
    _refuse_if(teachers and not distil, "A teacher needs something to read. Give --distil a number of words.")
    if output is None:
        raise MeiError("Training on DATA needs a folder for the weights. Give it with -o.")
    run = _DataRun(data, labels or Path("labels"), output, fast, encoder)
    from meicore.training.recipe import Schedule

    schedule = Schedule(learning_rate=learning_rate or Schedule.learning_rate, seed=seed)
    if start or free_labels or distil:
        run.train_on(replace(schedule, everything=epochs or 1), start, free_labels, distil, teachers or [])
    else:
        run.from_scratch(replace(schedule, everything=epochs or schedule.everything))
    folder = shlex.quote(str(output))
    notice(f"The weights are in {output}. Use them with --model {folder}. {output / 'work'} can now be deleted.")


def _refuse_if(is_wrong: object, message: str) -> None:
    if is_wrong:
        raise MeiError(message)


class _DataRun:
    def __init__(self, data: Path, labels: Path, output: Path, fast: bool, encoder: Path | None) -> None:
        from meicore.training.corpora import read_corpora

        self.data, self.labels, self.output, self.fast = data, labels, output, fast
        self.encoder, self.corpora = encoder, read_corpora(data, labels)
        try:
            (output / "work").mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise MeiError(f"Cannot write to {output} ({error.strerror}). Choose another folder.") from error

    def from_scratch(self, schedule: "Schedule") -> None:
        from meicore.meira.config import BASE, LARGE
        from meicore.training.recipe import train

        with progress_bar() as progress:
            train(self.corpora, BASE if self.fast else LARGE, self.output, schedule, self.encoder, progress)

    def train_on(
        self, schedule: "Schedule", start: Path | None, free_words: int, distilled_words: int, teachers: list[Path]
    ) -> None:
        from meicore.meira.weights import shipped_weights
        from meicore.training import unlabelled
        from meicore.training.recipe import refine

        start = start or shipped_weights(fast=self.fast)
        teachers = teachers or ([shipped_weights(fast=False)] if distilled_words else [])
        teaching = {teacher.resolve() for teacher in teachers}
        if self.output.resolve() in {start.resolve(), *teaching}:
            raise MeiError(f"{self.output} holds weights that this run learns from. Choose another folder.")
        if teaching == {start.resolve()}:
            raise MeiError("A model learns nothing from its own readings. Give --fast, --model or another --teacher.")
        examples = self.corpora.public + self.corpora.labelled
        if free_words or distilled_words:
            shelves = unlabelled.read_unlabelled(self.data, self.labels, self.corpora)
            examples += unlabelled.free_examples(shelves, free_words)
            examples += unlabelled.plain_examples(shelves, distilled_words)
        with progress_bar() as progress:
            refine(
                start,
                examples,
                self.output,
                schedule,
                teachers=teachers,
                held_out=self.corpora.held_out,
                encoder_files=self.encoder,
                progress=progress,
            )
