"""MEIRa-S and MEIRa-H behind the model protocol."""

import copy
import threading
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from weakref import WeakKeyDictionary

from meicore.meira.claims import stake_claims
from meicore.meira.device import best_device
from meicore.meira.download import encoder_folder
from meicore.meira.encoder import Encoder
from meicore.meira.linker import Links, link
from meicore.meira.mentions import choose_mentions
from meicore.meira.network import Network
from meicore.meira.reading import MeiraReading, read
from meicore.meira.roster import Roster
from meicore.meira.suggest import suggest_cast
from meicore.meira.weights import Weights, load_weights
from meicore.model import Progress, Reading, Suggestion, no_progress
from meicore.story import Annotation, Entity, Mention, Story


class Reader:
    """One set of weights, and its encoder once that is needed. Both variants share it."""

    def __init__(self, weights: Weights, encoder: str | Path | None) -> None:
        self.weights, self.device = weights, best_device()
        self._encoder_folder = encoder
        self._loaded: tuple[Encoder, Network] | None = None
        self._loading = threading.Lock()

    def read(self, story: Story, progress: Progress) -> MeiraReading:
        with self._loading:
            self._loaded = self._loaded or self._load(progress)
        return read(story, *self._loaded, progress)

    def _load(self, progress: Progress) -> tuple[Encoder, Network]:
        config, network = self.weights.config, self.weights.network
        encoder = Encoder(encoder_folder(config.encoder, self._encoder_folder, progress), config)
        encoder.merge(network.adapters)
        # Linking is many small steps, so it keeps a copy of the network on the CPU.
        return encoder.to(self.device), copy.deepcopy(network).to(self.device)


class Meira:
    cheap_linking = True

    def __init__(self, name: str, reader: Reader, *, hybrid: bool) -> None:
        self.name, self._reader, self._hybrid = name, reader, hybrid
        self.version = reader.weights.version
        self.reader = f"meira-{self.version}"
        self.device = reader.device.type

    def read(self, story: Story, progress: Progress = no_progress) -> MeiraReading:
        return self._reader.read(story, progress)

    def suggest_cast(self, reading: Reading) -> list[Suggestion]:
        assert isinstance(reading, MeiraReading)
        return suggest_cast(reading, _roster(reading), lambda cast: self._link(reading, cast, ()))

    def link(self, reading: Reading, cast: Sequence[Entity], decisions: Sequence[Mention] = ()) -> Annotation:
        assert isinstance(reading, MeiraReading)
        mentions = choose_mentions(reading, cast, decisions, self._link(reading, cast, decisions))
        return Annotation(reading.story, tuple(cast), mentions, model=self.name, model_version=self.version)

    def _link(self, reading: MeiraReading, cast: Sequence[Entity], decisions: Sequence[Mention]) -> Links:
        claims, weights = stake_claims(reading, _roster(reading), cast, decisions), self._reader.weights
        return link(reading, claims, len(cast), weights.network, weights.referee, hybrid=self._hybrid)


def load_meira(name: str, weights: Path, encoder: str | Path | None, *, hybrid: bool) -> Meira:
    written = tuple(file.stat().st_mtime_ns for file in sorted(weights.glob("*.safetensors")))
    return Meira(name, _shared_reader(weights.resolve(), encoder, written), hybrid=hybrid)


@lru_cache(maxsize=2)
def _shared_reader(weights: Path, encoder: str | Path | None, written: tuple[int, ...]) -> Reader:
    """`written` is part of the key, so that a folder which was trained again is loaded again."""
    return Reader(load_weights(weights), encoder)


_rosters: WeakKeyDictionary[MeiraReading, Roster] = WeakKeyDictionary()


def _roster(reading: MeiraReading) -> Roster:
    if reading not in _rosters:
        _rosters[reading] = Roster(reading)
    return _rosters[reading]
