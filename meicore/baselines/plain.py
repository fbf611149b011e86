"""The paper's identification module and nothing else: a mention goes to its best entity if that scores above 0."""

import torch
from torch import Tensor
from torch.nn.functional import one_hot, pad

from meicore.baselines.task import STAGE, Choices, Task, detected, nobody
from meicore.meira.fixed import NOBODY
from meicore.meira.memory import NEVER_SEEN, Identifier, nodes_since
from meicore.meira.pairs import bucket
from meicore.model import Progress, no_progress

_STATIC_PAIRS = 16_384
_HYBRID_NODES = 48
_FREE = -1


@torch.no_grad()
def link_static(task: Task, progress: Progress = no_progress) -> Choices:
    """MEIRa-S. No mention depends on another, so many are scored at once."""
    choices = nobody(task)
    if not len(task.placed):
        return choices
    identities, step = task.reading.identities[task.rows], max(1, _STATIC_PAIRS // len(task.placed))
    for start in range(0, len(identities), step):
        progress(STAGE, task.rows.start + start, task.rows.stop)
        block = slice(start, start + step)
        scores = task.network.static(identities[block].float(), task.vectors)
        choices.odds[block], choices.columns[block] = _with_nobody(scores).softmax(1).max(1)
    return _in_cast(task, choices)


@torch.no_grad()
def link_hybrid(task: Task, progress: Progress = no_progress) -> Choices:
    """MEIRa-H, in reading order: each mention is also scored against the mean of the entity's mentions so far."""
    choices = nobody(task)
    if not len(task.placed):
        return choices
    identities, forced = task.reading.identities[task.rows], _forced_places(task)
    memory = _RunningMemory(task.network.hybrid, task.vectors)
    for start in range(0, len(identities), _HYBRID_NODES):
        progress(STAGE, task.rows.start + start, task.rows.stop)
        block = slice(start, start + _HYBRID_NODES)
        choices.columns[block], choices.odds[block] = memory.link(identities[block].float(), forced[block])
    return _in_cast(task, choices)


class _RunningMemory:
    """A place is an index into the placed entities, or one past them for nobody."""

    def __init__(self, identifier: Identifier, initial: Tensor) -> None:
        self._identifier, self._initial = identifier, initial
        self._totals, self._counts = initial.clone(), torch.ones(len(initial))
        self._since = torch.zeros(len(initial), dtype=torch.long)
        """How many nodes back each entity's last mention is, once it has one."""

    def link(self, mentions: Tensor, forced: Tensor) -> tuple[Tensor, Tensor]:
        """The very result of a loop over mentions, but quicker: guess all, and rescore from the first wrong guess."""
        static = self._identifier(mentions, self._initial)
        odds, places = _with_nobody(static).softmax(1).max(1)
        places = torch.where(forced == _FREE, places, forced)
        done = 0
        while done < len(mentions):
            scores = (static[done:] + self._scores(mentions[done:], places[done:])) / 2
            odds[done:], best = _with_nobody(scores).softmax(1).max(1)
            best = torch.where(forced[done:] == _FREE, best, forced[done:])
            wrong = (best != places[done:]).nonzero()
            settled = done + int(wrong[0]) + 1 if len(wrong) else len(mentions)
            places[done:] = best
            self._remember(mentions[done:settled], places[done:settled])
            done = settled
        return places, odds

    def _scores(self, mentions: Tensor, places: Tensor) -> Tensor:
        assigned = self._assigned(places)
        added = assigned[..., None] * mentions[:, None]
        counts = self._counts + assigned.cumsum(0) - assigned
        memory = (self._totals + added.cumsum(0) - added) / counts[..., None]
        distance = torch.where(counts > 1, bucket(self._gaps(assigned) - 1), NEVER_SEEN)
        scores: Tensor = self._identifier(mentions, memory, distance)
        return scores

    def _remember(self, mentions: Tensor, places: Tensor) -> None:
        assigned = self._assigned(places)
        self._totals += assigned.T @ mentions
        self._counts += assigned.sum(0)
        self._since = self._gaps(pad(assigned, (0, 0, 0, 1)))[-1]

    def _gaps(self, assigned: Tensor) -> Tensor:
        return nodes_since(assigned > 0).where(
            assigned.cumsum(0) > assigned, self._since + torch.arange(len(assigned))[:, None]
        )

    def _assigned(self, places: Tensor) -> Tensor:
        return one_hot(places, len(self._initial) + 1)[:, :-1].float()


def _with_nobody(scores: Tensor) -> Tensor:
    return pad(scores, (0, 1))


def _forced_places(task: Task) -> Tensor:
    forced = torch.where(detected(task.reading, task.rows), _FREE, len(task.placed))
    place_of = {column: place for place, column in enumerate(task.placed.tolist())}
    for node, column in task.fixed.items():
        if task.rows.start <= node < task.rows.stop:
            forced[node - task.rows.start] = place_of.get(column, len(task.placed))
    return forced


def _in_cast(task: Task, by_place: Choices) -> Choices:
    columns = pad(task.placed, (0, 1), value=NOBODY)[by_place.columns]
    return Choices(columns.where(detected(task.reading, task.rows), NOBODY), by_place.odds)
