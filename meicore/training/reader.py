"""Train the network that reads: first its heads over the untouched encoder, then everything together."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

import torch
from tokenizers import Tokenizer
from torch import Tensor

from meicore.meira.document import WINDOW_SUBWORDS, Document, prepare
from meicore.meira.encoder import Encoder
from meicore.meira.network import Network
from meicore.model import Progress
from meicore.story import Story
from meicore.training.corpora import Example, Marking
from meicore.training.loop import Stage, fit
from meicore.training.losses import WEIGHTS, document_losses
from meicore.training.soft_targets import soft_losses
from meicore.training.targets import Targets, make_targets
from meicore.training.teacher import Teacher

_TYPICAL_MENTIONS = 300


class _Lesson:
    def __init__(self, example: Example, tokenizer: Tokenizer) -> None:
        self.name, self.example, self._tokenizer = example.name, example, tokenizer

    @cached_property
    def document(self) -> Document:
        return prepare(Story(self.example.text), self._tokenizer)

    @cached_property
    def targets(self) -> Targets:
        return make_targets(self.example, self.document)


@contextmanager
def quick_products() -> Iterator[None]:
    """Multiply matrices at the hardware's lower precision, which speeds up the heads. Linking needs it in full."""
    cpu, cuda = torch.backends.mkldnn.matmul, torch.backends.cuda.matmul  # type: ignore[attr-defined]
    usual = cpu.fp32_precision, cuda.fp32_precision
    cpu.fp32_precision, cuda.fp32_precision = "bf16", "tf32"
    try:
        yield
    finally:
        cpu.fp32_precision, cuda.fp32_precision = usual


class ReaderTrainer:
    def __init__(self, network: Network, encoder: Encoder, progress: Progress, teacher: Teacher | None = None) -> None:
        """Examples with Marking.SOME need a `teacher`, for all that they leave open."""
        self.network, self.encoder, self.progress, self.teacher = network, encoder, progress, teacher

    def fit_heads(self, examples: list[Example], stage: Stage) -> None:
        """New heads would only send noise into the encoder, and train ten times faster without it."""
        lessons = self._lessons(examples)
        encoded: dict[str, Tensor] = {}

        @torch.no_grad()
        def encode_once(lesson: _Lesson) -> Tensor:
            if lesson.name not in encoded:
                encoded[lesson.name] = self.encoder.word_vectors(lesson.document.windows())
                self.progress("Encoding the examples", len(encoded), len(lessons))
            return encoded[lesson.name]

        if not stage.checkpoint.exists():
            words = torch.cat([encode_once(lesson) for lesson in lessons])
            self.network.word_mean, self.network.word_deviation = words.mean(0), words.std(0)
        fit(self.network, lessons, lambda lesson: self._losses(lesson, encode_once(lesson)), stage, self.progress)

    def fit_all(self, examples: list[Example], stage: Stage) -> None:
        def losses_of(lesson: _Lesson) -> dict[str, Tensor]:
            windows = lesson.document.windows(random.randint(WINDOW_SUBWORDS // 4, WINDOW_SUBWORDS))
            return self._losses(lesson, self.encoder.word_vectors(windows))

        with self.encoder.training_with(self.network.adapters):
            fit(self.network, self._lessons(examples), losses_of, stage, self.progress)

    def _lessons(self, examples: list[Example]) -> list[_Lesson]:
        return [_Lesson(example, self.encoder.tokenizer) for example in examples]

    def _losses(self, lesson: _Lesson, encoded: Tensor) -> dict[str, Tensor]:
        if lesson.example.marking is Marking.SOME:
            assert self.teacher
            losses = soft_losses(self.network, lesson.document, self.teacher.targets(lesson.example), encoded)
        else:
            losses = document_losses(self.network, lesson.document, lesson.targets, lesson.example.marking, encoded)
        return {name: loss * (WEIGHTS[name] / _TYPICAL_MENTIONS) for name, loss in losses.items()}
