"""Keep a training run's state on disk, so that a stopped run carries on where it was."""

import random
from pathlib import Path

import torch
from torch import nn

from meicore.errors import MeiError


class Checkpoint:
    def __init__(self, path: Path, plan: str, module: nn.Module, optimiser: torch.optim.Optimizer) -> None:
        """`plan` identifies the data and the schedule: a checkpoint only resumes the plan that made it."""
        self.path, self.plan, self.module, self.optimiser = path, plan, module, optimiser

    def restore(self) -> int:
        """returns: the number of steps already taken"""
        if not self.path.exists():
            return 0
        state = torch.load(self.path, map_location="cpu", weights_only=True)
        if state["plan"] != self.plan:
            raise MeiError(
                f"{self.path} belongs to a run with other data or settings. "
                "Repeat that run's command to resume it, or choose a new output folder."
            )
        self.module.load_state_dict(state["module"])
        self.optimiser.load_state_dict(state["optimiser"])
        return int(state["steps"])

    def save(self, steps: int) -> None:
        state = {"module": self.module.state_dict(), "optimiser": self.optimiser.state_dict()}
        partial = self.path.with_suffix(".partial")
        torch.save({"plan": self.plan, "steps": steps, **state}, partial)
        partial.replace(self.path)


def seed_step(step: int) -> None:
    """Seeding each step makes a resumed run equal an unbroken one."""
    random.seed(step)
    torch.manual_seed(step)
