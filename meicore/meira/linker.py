"""Link a reading to a cast, a passage at a time, so that a novel is judged like the chapters that trained the model."""

from functools import lru_cache
from threading import Lock
from typing import NamedTuple

import torch
from cachetools import LRUCache
from torch import Tensor

from meicore.meira.claims import Claim, Claims
from meicore.meira.contenders import Contenders
from meicore.meira.fixed import NOBODY
from meicore.meira.graph import build_graph
from meicore.meira.network import Network
from meicore.meira.nodes import SPEAKER, Nodes
from meicore.meira.reading import MeiraReading
from meicore.meira.referee import Case, Referee
from meicore.model import Progress, no_progress
from meicore.text.pronouns import Pronoun

# In nodes. A passage starts with some that are settled, judges some again for context, and looks ahead.
_SETTLED, _REJUDGED, _NEW, _AHEAD = 96, 64, 352, 96
_PASSAGE = _SETTLED + _REJUDGED + _NEW + _AHEAD
_STAGE = "Linking mentions to the cast"
_KEPT_GRAPHS, _KEPT_LINKINGS = 10, 8
WORTH_SHOWING = 0.35
"""F1 is best when tags are kept down to a probability of about half the F1."""
_OVERRULED_ODDS = 0.6
"""A cast member's very name is theirs whatever the context suggests, but such a tag is doubtful."""


class Links(NamedTuple):
    """Each node's likeliest column, or NOBODY, and its probability."""

    columns: Tensor
    odds: Tensor
    risk: Tensor
    """The probability that the node is tagged wrongly, where all who are outside the cast count as one."""

    def select(self, rows: slice) -> "Links":
        return Links(*(column[rows] for column in self))

    def shown(self, reading: MeiraReading, cast_size: int) -> Tensor:
        """Which nodes are likely enough to be mentions of the cast."""
        in_cast = (self.columns != NOBODY) & (self.columns < cast_size)
        return in_cast & (self.odds * reading.mention_odds >= WORTH_SHOWING)


class Linker:
    """It keeps its verdicts, so a new cast or a correction costs only the passages that it changes."""

    def __init__(self, reading: MeiraReading, network: Network, referee: Referee) -> None:
        self.reading, self._network, self._referee = reading, network, referee
        self._graph = lru_cache(_KEPT_GRAPHS)(lambda start, stop: build_graph(reading, slice(start, stop)))
        self._verdicts: LRUCache[tuple[int, bytes], Tensor] = LRUCache(_KEPT_LINKINGS * len(reading) // _NEW + 64)
        self._lock = Lock()

    def with_context(self, rows: slice) -> slice:
        """The nodes to link in order to be right about `rows`: all of them, if the story is one passage."""
        if len(self.reading) <= _PASSAGE:
            return slice(0, len(self.reading))
        return slice(max(0, rows.start - _SETTLED - _REJUDGED), min(len(self.reading), rows.stop + _AHEAD))

    @torch.no_grad()
    def link(self, claims: Claims, rows: slice, *, hybrid: bool, progress: Progress = no_progress) -> Links:
        """Nodes outside `rows` are left as nobody."""
        size, contenders = len(self.reading), Contenders(self.reading, claims)
        links = Links(torch.full((size,), NOBODY), torch.zeros(size), torch.zeros(size))
        start = done = rows.start
        while done < rows.stop:
            progress(_STAGE, done, rows.stop)
            stop = min(start + _PASSAGE, rows.stop)
            settled = links.select(slice(start, max(start, done - _REJUDGED)))
            case, columns = contenders.case(slice(start, stop), settled.columns, settled.odds, hybrid=hybrid)
            judged = _likeliest(self._beliefs(start, case), columns, claims.cast_size)
            for whole, part in zip(links, judged, strict=True):
                whole[done:stop] = part[done - start :]
            done = stop if stop == rows.stop else stop - _AHEAD
            passed = slice(start, max(start, done - _SETTLED - _REJUDGED))
            contenders.remember(start, links.columns[passed], links.odds[passed])
            start = passed.stop
        progress(_STAGE, rows.stop, rows.stop)
        _keep_typed_names(links, claims)
        _follow_speakers(links, self.reading.nodes)
        return links

    def _beliefs(self, start: int, case: Case) -> Tensor:
        key = start, case.digest()
        with self._lock:
            beliefs = self._verdicts.get(key)
        if beliefs is None:
            fixed, graph = case.claims[..., Claim.FIXED], self._graph(start, start + len(case.claims))
            beliefs = torch.where(
                fixed.any(1, keepdim=True), fixed, self._referee(self._network, graph, case)[-1].exp()
            )
            with self._lock:
                self._verdicts[key] = beliefs
        return beliefs


def _likeliest(beliefs: Tensor, columns: Tensor, cast_size: int) -> Links:
    in_cast = beliefs[:, :-1][:, columns < cast_size]
    best, places = beliefs.max(1)
    likeliest_tag = torch.cat([in_cast, 1 - in_cast.sum(1, keepdim=True)], 1).amax(1)
    return Links(torch.cat([columns, torch.tensor([NOBODY])])[places], best, 1 - likeliest_tag)


def _follow_speakers(links: Links, nodes: Nodes) -> None:
    """An undecided I or mine that nobody else takes is the speaker's."""
    speakers = (nodes.kind == SPEAKER).nonzero()[:, 0]
    is_stray = (nodes.kind == Pronoun.I) & (nodes.quoted == 1) & (links.columns == NOBODY) & (links.odds < 1)
    spoken_by = speakers[nodes.turn[is_stray]]
    links.columns[is_stray], links.odds[is_stray] = links.columns[spoken_by], _OVERRULED_ODDS * links.odds[spoken_by]


def _keep_typed_names(links: Links, claims: Claims) -> None:
    nodes, columns = torch.tensor([list(claims.as_typed), list(claims.as_typed.values())], dtype=torch.long)
    overruled = nodes[(links.columns[nodes] != columns) | (links.odds[nodes] < _OVERRULED_ODDS)]
    links.columns[nodes], links.odds[overruled], links.risk[overruled] = columns, _OVERRULED_ODDS, 1 - _OVERRULED_ODDS
