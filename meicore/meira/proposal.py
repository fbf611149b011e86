"""Mention proposal: which spans refer to anyone or anything, whatever the cast."""

import torch
from torch import Tensor, nn

from meicore.meira.products import Linear

MAX_MENTION_WORDS = 30
PEOPLE_AND_PLACES, ANYTHING_RECURRING = range(2)
"""Corpora disagree on what to mark, so each convention has its own score."""
_IMPOSSIBLE = -30.0


class Proposer(nn.Module):
    def __init__(self, width: int, hidden: int = 256) -> None:
        super().__init__()
        self.start = nn.Sequential(Linear(width, hidden), nn.GELU(), Linear(hidden, hidden + 2))
        self.end = nn.Sequential(Linear(width, hidden), nn.GELU(), Linear(hidden, hidden + 2))
        self.length = nn.Parameter(-1.5 - torch.arange(1.0, MAX_MENTION_WORDS + 1).log()[:, None].repeat(1, 2) * 2)

    def forward(self, words: Tensor, sentence: Tensor) -> Tensor:
        """Score every span of a window that stays within a sentence.

        words:   (n_words, width)
        returns: (first word, length - 1, convention) logits
        """
        starts, ends = self.start(words), self.end(words)
        positions = torch.arange(len(words) + MAX_MENTION_WORDS - 1, device=words.device)
        reach = positions.unfold(0, MAX_MENTION_WORDS, 1)
        last = reach.clamp(max=len(words) - 1)
        paired = (starts[:, 2:] @ ends[:, 2:].T).gather(1, last) / 8
        logits: Tensor = paired[..., None] + starts[:, None, :2] + ends[:, :2][last] + self.length
        sentence = sentence.to(words.device)
        possible = (reach < len(words)) & (sentence[last] == sentence[:, None])
        return logits.masked_fill(~possible[..., None], _IMPOSSIBLE)


def best_spans(logits: Tensor, threshold: float) -> list[tuple[int, int]]:
    """The (first, last) words of the spans above a logit, dropping any that crosses a better one."""
    firsts, lengths = (logits > threshold).nonzero(as_tuple=True)
    order = logits[firsts, lengths].argsort(descending=True, stable=True)
    kept: list[tuple[int, int]] = []
    phrases: list[tuple[int, int]] = []
    for first, last in zip(firsts[order].tolist(), (firsts + lengths)[order].tolist(), strict=True):
        if first == last:
            kept.append((first, last))
        elif not any(a < first <= b < last or first < a <= last < b for a, b in phrases):
            phrases.append((first, last))
    return kept + phrases
