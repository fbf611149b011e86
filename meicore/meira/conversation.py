"""For a node in a quotation: who speaks in this turn and those around it, and who is addressed."""

import torch
from torch import Tensor
from torch.nn.functional import pad

from meicore.meira.nodes import SPEAKER, Nodes
from meicore.text.pronouns import Pronoun

_SPEAKS, _HEARS, _IS_SPOKEN_OF = range(3)
_CHANNELS = (
    (_SPEAKS, (0,)),
    (_SPEAKS, (-1,)),
    (_SPEAKS, (1,)),
    (_SPEAKS, (-2, 2)),
    (_HEARS, (0,)),
    (_HEARS, (-1, 1)),
    (_IS_SPOKEN_OF, (0,)),
)
"""Whose votes each channel gathers, from how many turns later."""
_FURTHEST = 2


class Conversation:
    def __init__(self, nodes: Nodes) -> None:
        self._quoted = nodes.quoted[:, None].float()
        self._turn = nodes.turn - nodes.turn.min() + _FURTHEST
        self._turns = int(self._turn.max()) + _FURTHEST + 1
        speaks, hears = (nodes.kind == SPEAKER) | (nodes.kind == Pronoun.I), nodes.kind == Pronoun.YOU
        self._roles = torch.stack([speaks, hears, ~speaks & ~hears])[..., None] * self._quoted

    def votes(self, beliefs: Tensor) -> Tensor:
        """returns: (channels, n, columns), the mean belief of the other nodes that each channel gathers"""
        ballots = self._roles * pad(beliefs, (0, 1), value=1)
        by_turn = torch.zeros(len(ballots), self._turns, ballots.shape[2]).index_add_(1, self._turn, ballots)
        gathered = torch.zeros(len(_CHANNELS), *ballots.shape[1:])
        for channel, (role, shifts) in enumerate(_CHANNELS):
            for shift in shifts:
                gathered[channel] += by_turn[role, self._turn + shift] - (0 if shift else ballots[role])
        return gathered[..., :-1].clamp(min=0) * (self._quoted / gathered[..., -1:].clamp(min=1))
