"""The whole recipe for a set of weights, and the way to train on from one. Run again, either resumes."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from meicore.meira.config import Config
from meicore.meira.device import best_device, fastest_dtype
from meicore.meira.download import encoder_folder
from meicore.meira.encoder import ADAPTERS_A_LAYER, Encoder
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

_HEADS_RATE, _REFEREE_RATE = 1e-3, 3e-3


@dataclass(frozen=True)
class Schedule:
    """The epochs of each stage. The learning rate is that of the stage which trains everything."""

    heads: int = 2
    everything: int = 5
    referee: int = 60
    learning_rate: float = 1.2e-4
    seed: int = 0


def train(
    corpora: Corpora, config: Config, output: Path, schedule: Schedule, encoder_files: Path | None, progress: Progress
) -> None:
    """Write the weights into `output`, and checkpoints into `output/work`."""
    device, work, seed = best_device(), output / "work", schedule.seed
    folder = encoder_folder(config.encoder, encoder_files, progress)
    encoder = Encoder(folder, config).to(device, fastest_dtype(device))
    torch.manual_seed(seed)
    network, referee = Network(config).to(device), Referee()
    trainer = ReaderTrainer(network, encoder, progress)
    inputs = f"{corpora.fingerprint()} {schedule}"
    with quick_products():
        stage = Stage("Training the heads", work / "heads.pt", schedule.heads, _HEADS_RATE, inputs, seed)
        trainer.fit_heads(corpora.public, stage)
        stage = Stage(
            "Training on everything", work / "everything.pt", schedule.everything, schedule.learning_rate, inputs, seed
        )
        trainer.fit_all(corpora.public + corpora.labelled, stage)
    encoder = merged_encoder(folder, config, network)
    stage = Stage("Training the referee", work / "referee.pt", schedule.referee, _REFEREE_RATE, inputs, seed)
    fit_referee(referee, network, encoder, corpora.held_out, stage, progress)
    examples = (*corpora.public, *corpora.labelled, *corpora.held_out)
    save_weights(output, config, network, referee, fingerprint(example.text for example in examples))


def refine(
    start: Path,
    examples: list[Example],
    output: Path,
    schedule: Schedule,
    *,
    top_layers: int | None = None,
    teachers: Sequence[Path] = (),
    held_out: Sequence[Example] = (),
    work: Path | None = None,
    encoder_files: Path | None = None,
    progress: Progress = no_progress,
) -> None:
    """Train the weights in `start` further, and write the result into `output`.

    Whatever an example with Marking.SOME leaves open is taught as the `teachers` read it: by default, as `start` does.
    Training only the encoder's `top_layers` takes far less memory. Given `held_out` passages, a new referee is fitted
    on them. Checkpoints go into `work`, by default `output/work`.
    """
    device, work, seed = best_device(), work or output / "work", schedule.seed
    weights = load_weights(start)
    config, network, referee = weights.config, weights.network.to(device), weights.referee
    if top_layers:
        network.adapters[: -top_layers * ADAPTERS_A_LAYER].requires_grad_(False)
    teacher = Teacher([load_weights(path) for path in teachers or [start]], encoder_files, work / "targets", progress)
    inputs = digest(repr((weights.version, teacher.version, examples, schedule)))
    folder = encoder_folder(config.encoder, encoder_files, progress)
    with quick_products():
        teacher.read([example for example in examples if example.marking is Marking.SOME])
        encoder = Encoder(folder, config).to(device, fastest_dtype(device))
        stage = Stage(
            "Training", work / f"reader-{inputs}.pt", schedule.everything, schedule.learning_rate, inputs, seed
        )
        ReaderTrainer(network, encoder, progress, teacher).fit_all(examples, stage)
    if held_out:
        torch.manual_seed(seed)
        referee, inputs = Referee(), digest(repr((inputs, held_out)))
        stage = Stage(
            "Training the referee", work / f"referee-{inputs}.pt", schedule.referee, _REFEREE_RATE, inputs, seed
        )
        fit_referee(referee, network, merged_encoder(folder, config, network), held_out, stage, progress)
    seen = np.union1d(weights.seen, fingerprint(example.text for example in (*examples, *held_out)))
    save_weights(output, config, network, referee, seen)
