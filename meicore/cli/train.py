"""`mei train`: make a set of MEIRa weights from the public corpora and the model-labelled passages."""

from pathlib import Path
from typing import Annotated

import typer

from meicore.cli.options import EncoderFolder
from meicore.cli.output import notice
from meicore.cli.progress import progress_bar
from meicore.errors import MeiError


def train(
    data: Annotated[Path, typer.Argument(help="The folder of corpora; the model card gives its layout.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder for the weights and checkpoints.")],
    labels: Annotated[Path, typer.Option(help="The folder of model-labelled passages.")] = Path("labels"),
    epochs: Annotated[int, typer.Option(min=1, help="Passes over all the data, in the longest stage.")] = 3,
    encoder: EncoderFolder = None,
) -> None:
    """Train MEIRa-S and MEIRa-H. If it is stopped, the same command resumes it."""
    from meicore.training.corpora import read_corpora

    corpora = read_corpora(data, labels)
    try:
        (output / "work").mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise MeiError(f"Cannot write to {output} ({error.strerror}). Choose another folder.") from error

    from meicore.meira.config import BASE
    from meicore.training import recipe

    with progress_bar() as progress:
        recipe.train(corpora, BASE, output, recipe.Epochs(everything=epochs), encoder, progress)
    notice(f"The weights are in {output}. Use them with --model {output}. {output / 'work'} can now be deleted.")
