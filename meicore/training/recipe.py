"""The whole recipe for a set of weights, stage by stage. Run again, it resumes."""

from dataclasses import dataclass
from pathlib import Path

import torch

from meicore.meira.config import Config
from meicore.meira.device import best_device, fastest_dtype
from meicore.meira.document import prepare
from meicore.meira.download import encoder_folder
from meicore.meira.encoder import Encoder
from meicore.meira.familiar import fingerprint
from meicore.meira.network import Network
from meicore.meira.reader import read
from meicore.meira.referee import Referee
from meicore.meira.weights import save_weights
from meicore.model import Progress
from meicore.story import Story
from meicore.training.corpora import Corpora, Example
from meicore.training.loop import Stage, fit
from meicore.training.reader import ReaderTrainer
from meicore.training.referee import hearing_losses, make_hearing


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
    trainer.fit_heads(corpora.public, Stage("Training the heads", work / "heads.pt", epochs.heads, 1e-3, inputs))
    everything = Stage("Training on everything", work / "everything.pt", epochs.everything, 6e-4, inputs)
    trainer.fit_all(corpora.public + corpora.labelled, everything)
    encoder = Encoder(folder, config).to(device)
    encoder.merge(network.adapters)
    encoder.to(fastest_dtype(device))
    stage = Stage("Training the referee", work / "referee.pt", epochs.referee, 3e-3, inputs)
    _fit_referee(referee, network, encoder, corpora.held_out, stage, progress)
    examples = (*corpora.public, *corpora.labelled, *corpora.held_out)
    save_weights(output, config, network, referee, fingerprint(example.text for example in examples))


def _fit_referee(
    referee: Referee, network: Network, encoder: Encoder, examples: list[Example], stage: Stage, progress: Progress
) -> None:
    hearings = []
    for done, example in enumerate(examples):
        progress("Reading the held-out passages", done, len(examples))
        story = Story(example.text)
        hearings.append(make_hearing(example, prepare(story, encoder.tokenizer), read(story, encoder, network)))
    progress("Reading the held-out passages", len(examples), len(examples))
    network.cpu()
    fit(referee, hearings, lambda hearing: hearing_losses(referee, network, hearing), stage, progress)
