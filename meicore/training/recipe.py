"""The whole recipe for a set of weights, and the way to train on from one. Run again, either resumes."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from meicore.meira.config import Config
from meicore.meira.device import best_device, fastest_dtype
from meicore.meira.download import encoder_folder
from meicore.meira.encoder import Encoder
from meicore.meira.familiar import fingerprint
from meicore.meira.network import Network
from meicore.meira.referee import Referee
from meicore.meira.weights import load_weights, save_weights
from meicore.model import Progress, no_progress
from meicore.training.checkpoint import digest
from meicore.training.corpora import Corpora, Example, Marking
from meicore.training.loop import Stage
from meicore.training.reader import ReaderTrainer, quick_products
from meicore.training.referee import fit_referee
from meicore.training.teacher import Teacher, merged_encoder

_REFEREE_RATE = 3e-3


@dataclass(frozen=True)
class Epochs:
    heads: int = 3
    everything: int = 3
    referee: int = 60


def train(
    corpora: Corpora, config: Config, output: Path, epochs: Epochs, encoder_files: Path | None, progress: Progress
) -> None:
    """Write the weights into `output`, and checkpoints and cached states into `output/work`."""
    device, work = best_device(), output / "work"
    folder = encoder_folder(config.encoder, encoder_files, progress)
    encoder = Encoder(folder, config).to(device, fastest_dtype(device))
    torch.manual_seed(0)
    network, referee = Network(config).to(device), Referee()
    trainer = ReaderTrainer(network, encoder, work / "states", progress)
    inputs = f"{corpora.fingerprint()} {epochs}"
    with quick_products():
        trainer.fit_heads(corpora.public, Stage("Training the heads", work / "heads.pt", epochs.heads, 1e-3, inputs))
        everything = Stage("Training on everything", work / "everything.pt", epochs.everything, 6e-4, inputs)
        trainer.fit_all(corpora.public + corpora.labelled, everything)
    encoder = merged_encoder(folder, config, network)
    stage = Stage("Training the referee", work / "referee.pt", epochs.referee, _REFEREE_RATE, inputs)
    fit_referee(referee, network, encoder, corpora.held_out, stage, progress)
    examples = (*corpora.public, *corpora.labelled, *corpora.held_out)
    save_weights(output, config, network, referee, fingerprint(example.text for example in examples))


def refine(
    start: Path,
    examples: list[Example],
    output: Path,
    epochs: int,
    *,
    learning_rate: float = 3e-4,
    teacher: Path | None = None,
    held_out: Sequence[Example] = (),
    referee_epochs: int = Epochs.referee,
    work: Path | None = None,
    encoder_files: Path | None = None,
    progress: Progress = no_progress,
) -> None:
    """Train the weights in `start` further, and write the result into `output`.

    Whatever an example with Marking.SOME leaves open is taught as `teacher` reads it: by default, as `start` does.
    Given `held_out` passages, a new referee is fitted on them. Checkpoints go into `work`, by default `output/work`.
    """
    device, work = best_device(), work or output / "work"
    weights = load_weights(start)
    config, network, referee = weights.config, weights.network.to(device), weights.referee
    tutor = Teacher(load_weights(teacher or start), encoder_files, work / "targets", progress)
    inputs = digest(repr((weights.version, tutor.version, examples, epochs, learning_rate)))
    folder = encoder_folder(config.encoder, encoder_files, progress)
    with quick_products():
        tutor.read([example for example in examples if example.marking is Marking.SOME])
        encoder = Encoder(folder, config).to(device, fastest_dtype(device))
        stage = Stage("Training", work / f"reader-{inputs}.pt", epochs, learning_rate, inputs)
        ReaderTrainer(network, encoder, work / "states", progress, tutor).fit_all(examples, stage)
    if held_out:
        torch.manual_seed(0)
        referee, inputs = Referee(), digest(repr((inputs, held_out, referee_epochs)))
        stage = Stage("Training the referee", work / f"referee-{inputs}.pt", referee_epochs, _REFEREE_RATE, inputs)
        fit_referee(referee, network, merged_encoder(folder, config, network), held_out, stage, progress)
    seen = np.union1d(weights.seen, fingerprint(example.text for example in (*examples, *held_out)))
    save_weights(output, config, network, referee, seen)
