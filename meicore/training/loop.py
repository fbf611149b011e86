"""One resumable optimisation loop, an item a step."""

import hashlib
import logging
import random
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, TypeVar

import torch
from torch import Tensor, nn

from meicore.model import Progress
from meicore.training.checkpoint import Checkpoint, seed_step

SECONDS_BETWEEN_CHECKPOINTS = 120
_WARM_UP_STEPS, _WARM_UP_SHARE = 20, 0.04
log = logging.getLogger(__name__)


class Named(Protocol):
    @property
    def name(self) -> str: ...


Item = TypeVar("Item", bound=Named)


@dataclass(frozen=True)
class Stage:
    title: str
    checkpoint: Path
    epochs: int
    learning_rate: float
    inputs: str
    """Stands for the data and all that came before, so that a checkpoint is not resumed once they change."""
    seed: int = 0


def fit(
    module: nn.Module,
    items: Sequence[Item],
    losses_of: Callable[[Item], dict[str, Tensor]],
    stage: Stage,
    progress: Progress,
) -> None:
    optimiser = torch.optim.AdamW(module.parameters(), betas=(0.9, 0.98), weight_decay=0.02, fused=True)
    shuffler = random.Random(stage.seed)
    order = [item for _ in range(stage.epochs) for item in shuffler.sample(items, len(items))]
    plan = hashlib.sha256(f"{stage.inputs} {[item.name for item in order]}".encode()).hexdigest()
    checkpoint = Checkpoint(stage.checkpoint, plan, module, optimiser)
    recent: dict[str, list[Tensor]] = defaultdict(list)
    saved_at = time.monotonic()
    module.train()
    for step in range(checkpoint.restore(), len(order)):
        progress(stage.title, step, len(order))
        seed_step(stage.seed * len(order) + step)
        optimiser.param_groups[0]["lr"] = stage.learning_rate * _schedule(step, len(order))
        losses = losses_of(order[step])
        torch.stack(list(losses.values())).sum().backward()
        nn.utils.clip_grad_norm_(module.parameters(), 2.0)
        optimiser.step()
        optimiser.zero_grad()
        for name, loss in losses.items():
            recent[name].append(loss.detach())
        if time.monotonic() - saved_at > SECONDS_BETWEEN_CHECKPOINTS or step + 1 == len(order):
            checkpoint.save(step + 1)
            means = ", ".join(f"{name} {torch.stack(values).mean():.3f}" for name, values in recent.items())
            log.info("%s, step %d of %d: %s", stage.title, step + 1, len(order), means)
            recent.clear()
            saved_at = time.monotonic()
    progress(stage.title, len(order), len(order))
    module.eval()


def _schedule(step: int, steps: int) -> float:
    """Warm up, hold, then fall to nothing over the last two thirds."""
    return min((step + 1) / max(_WARM_UP_STEPS, _WARM_UP_SHARE * steps), 1, 1.5 * (1 - step / steps))
