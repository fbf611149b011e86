"""Train the network that reads: first its heads over the untouched encoder, then everything together."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor

from meicore.meira.document import Document, Window, prepare
from meicore.meira.encoder import Encoder
from meicore.meira.network import Network
from meicore.model import Progress
from meicore.story import Story
from meicore.training.checkpoint import cached
from meicore.training.corpora import Example, Marking
from meicore.training.loop import Stage, fit
from meicore.training.losses import WEIGHTS, document_losses
from meicore.training.soft_targets import soft_losses
from meicore.training.targets import Targets, make_targets
from meicore.training.teacher import Teacher

_TYPICAL_MENTIONS = 300


@dataclass(frozen=True)
class _Lesson:
    example: Example
    document: Document
    targets: Targets

    @property
    def name(self) -> str:
        return self.example.name


@contextmanager
def quick_products() -> Iterator[None]:
    """Multiply matrices in bf16 on a CPU that has it, which speeds up the heads. Linking needs full precision."""
    matmul = torch.backends.mkldnn.matmul  # type: ignore[attr-defined]
    usual, matmul.fp32_precision = matmul.fp32_precision, "bf16"
    try:
        yield
    finally:
        matmul.fp32_precision = usual


class ReaderTrainer:
    def __init__(
        self, network: Network, encoder: Encoder, cache: Path, progress: Progress, teacher: Teacher | None = None
    ) -> None:
        """Examples with Marking.SOME need a `teacher`, for all that they leave open."""
        self.network, self.encoder, self.cache, self.progress, self.teacher = network, encoder, cache, progress, teacher

    def fit_heads(self, examples: list[Example], stage: Stage) -> None:
        """New heads would only send noise into the encoder, and train ten times faster without it."""
        lessons = self._lessons(examples)
        encoded: dict[str, list[Tensor]] = {}

        @torch.no_grad()
        def encode_once(lesson: _Lesson) -> list[Tensor]:
            if lesson.name not in encoded:
                encoded[lesson.name] = self._encode(lesson)
                self.progress("Encoding the examples", len(encoded), len(lessons))
            return encoded[lesson.name]

        if not stage.checkpoint.exists():
            words = torch.cat([window for lesson in lessons for window in encode_once(lesson)])
            self.network.word_mean, self.network.word_deviation = words.mean(0), words.std(0)
        fit(self.network, lessons, lambda lesson: self._losses(lesson, encode_once(lesson)), stage, self.progress)

    def fit_all(self, examples: list[Example], stage: Stage) -> None:
        lessons = self._lessons(examples)
        with self.encoder.training_with(self.network.adapters):
            fit(self.network, lessons, lambda lesson: self._losses(lesson, self._encode(lesson)), stage, self.progress)

    def _lessons(self, examples: list[Example]) -> list[_Lesson]:
        documents = [prepare(Story(example.text), self.encoder.tokenizer) for example in examples]
        return [
            _Lesson(example, document, make_targets(example, document))
            for example, document in zip(examples, documents, strict=True)
        ]

    def _losses(self, lesson: _Lesson, encoded: list[Tensor]) -> dict[str, Tensor]:
        if lesson.example.marking is Marking.SOME:
            assert self.teacher
            losses = soft_losses(self.network, lesson.document, self.teacher.targets(lesson.example), encoded)
        else:
            losses = document_losses(self.network, lesson.document, lesson.targets, lesson.example.marking, encoded)
        return {name: loss * WEIGHTS[name] / _TYPICAL_MENTIONS for name, loss in losses.items()}

    def _encode(self, lesson: _Lesson) -> list[Tensor]:
        if not self.network.word_mean.is_cpu:  # a GPU is quicker with whole batches than with the cache
            return list(self.encoder.encode(lesson.document.windows))
        return [self.encoder.word_vectors(window, self._frozen_states(window)) for window in lesson.document.windows]

    def _frozen_states(self, window: Window) -> Tensor:
        config = self.encoder.config
        key = f"{config.encoder} {config.frozen_layers} {window.subwords.tolist()}"
        return cached(self.cache, key, lambda: {"states": self.encoder.frozen_states(window).half()})["states"]
