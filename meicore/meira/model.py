"""MEIRa-S and MEIRa-H behind the model protocol."""

import copy
import threading
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from meicore.meira.device import best_device, reading_dtype, tune_memory
from meicore.meira.doubts import list_doubts
from meicore.meira.download import encoder_folder
from meicore.meira.encoder import Encoder
from meicore.meira.familiar import is_familiar
from meicore.meira.forecast import seconds_a_word
from meicore.meira.mentions import choose_mentions, choose_speakers, placed_columns
from meicore.meira.network import Network
from meicore.meira.reader import read
from meicore.meira.reading import MeiraReading
from meicore.meira.shelf import Shelf
from meicore.meira.study import Study
from meicore.meira.suggest import namesakes, suggest_cast
from meicore.meira.weights import Weights, load_weights
from meicore.model import Cost, Doubt, Progress, Reading, Suggestion, no_progress
from meicore.story import Annotation, Entity, Mention, Span, Story, Voice

_KEPT_STUDIES = 2


class Reader:
    """One set of weights, and its encoder once that is needed. Both variants share it."""

    def __init__(self, weights: Weights, encoder: str | Path | None) -> None:
        tune_memory()
        self.weights, self.device = weights, best_device()
        self.dtype = reading_dtype(self.device)
        self._encoder_folder = encoder
        self._loaded: tuple[Encoder, Network] | None = None
        self._busy = threading.Lock()
        self._studies = lru_cache(_KEPT_STUDIES)(lambda reading: Study(reading, weights))

    def read(self, story: Story, progress: Progress, folder: Path | None, spans: Sequence[Span] | None) -> MeiraReading:
        shelf = Shelf(story, folder) if folder and spans is None else None
        if shelf and (whole := shelf.whole()):
            return whole
        with self._busy:
            self._loaded = self._loaded or self._load(progress)
            return read(story, *self._loaded, progress, shelf, spans)

    def study(self, reading: Reading) -> Study:
        if not isinstance(reading, MeiraReading):
            raise TypeError("MEIRa can only link a reading of its own.")
        return self._studies(reading)

    def _load(self, progress: Progress) -> tuple[Encoder, Network]:
        config, network = self.weights.config, self.weights.network
        encoder = Encoder(encoder_folder(config.encoder, self._encoder_folder, progress), config)
        encoder.merge(network.adapters)
        encoder.ready_to_read(self.device, self.dtype)
        # Linking is many small steps, so it keeps a copy of the network on the CPU.
        return encoder, copy.deepcopy(network).to(self.device)


class Meira:
    cheap_linking = english_only = True

    def __init__(self, name: str, reader: Reader, *, hybrid: bool) -> None:
        self.name, self._reader, self._hybrid = name, reader, hybrid
        self.version = reader.weights.version
        self.reader = f"meira-{self.version}"
        self.device = reader.device.type

    def read(
        self,
        story: Story,
        progress: Progress = no_progress,
        *,
        folder: Path | None = None,
        spans: Sequence[Span] | None = None,
    ) -> MeiraReading:
        return self._reader.read(story, progress, folder, spans)

    def recall(self, story: Story, folder: Path) -> MeiraReading | None:
        return Shelf(story, folder).recall()

    def reading_seconds(self, words: int) -> float:
        return words * seconds_a_word(self._reader.weights.config, self._reader.device)

    def was_trained_on(self, story: Story) -> bool:
        return is_familiar(story.text, self._reader.weights.seen)

    def cost(self, reading: Reading, cast: Sequence[Entity]) -> Cost | None:
        return None

    def suggest_cast(self, reading: Reading, progress: Progress = no_progress) -> list[Suggestion]:
        return suggest_cast(self._reader.study(reading), progress, hybrid=self._hybrid)

    def namesakes(self, reading: Reading, name: str) -> list[Suggestion]:
        return namesakes(self._reader.study(reading), name)

    def link(
        self,
        reading: Reading,
        cast: Sequence[Entity],
        decisions: Sequence[Mention] = (),
        voices: Sequence[Voice] = (),
        within: Span | None = None,
        progress: Progress = no_progress,
    ) -> Annotation:
        study = self._reader.study(reading)
        links, claims = study.link(cast, decisions, voices, within, hybrid=self._hybrid, progress=progress)
        span = within or Span(0, len(reading.story.text))
        return Annotation(
            reading.story,
            tuple(cast),
            choose_mentions(study.reading, cast, decisions, links, placed_columns(study.reading, claims, links), span),
            model=self.name,
            model_version=self.version,
            voices=choose_speakers(study.reading, cast, links, span),
        )

    def doubts(
        self,
        reading: Reading,
        cast: Sequence[Entity],
        decisions: Sequence[Mention] = (),
        voices: Sequence[Voice] = (),
        progress: Progress = no_progress,
    ) -> list[Doubt]:
        study = self._reader.study(reading)
        links, _ = study.link(cast, decisions, voices, hybrid=self._hybrid, progress=progress)
        return list_doubts(study.reading, cast, decisions, links)


def shared_reader(weights: Path, encoder: str | Path | None) -> Reader:
    written = tuple(file.stat().st_mtime_ns for file in sorted(weights.glob("*.safetensors")))
    return _shared_reader(weights.resolve(), encoder, written)


@lru_cache(maxsize=2)
def _shared_reader(weights: Path, encoder: str | Path | None, written: tuple[int, ...]) -> Reader:
    """`written` is part of the key, so that a folder which was trained again is loaded again."""
    return Reader(load_weights(weights), encoder)
