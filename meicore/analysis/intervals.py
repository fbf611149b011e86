"""From the errors found in a random sample of passages to each character's true count, precision and recall.

A passage is the unit, because errors come in runs. Each of many draws stands the sampled passages in for the unread
ones under random weights: a Bayesian bootstrap for a finite population. Alone, that would give no width at all to a
character whose sample happens to hold no error, so a few imagined passages are drawn too: tagged right, tagged wrong
and missed. Their weights were set with `benchmarks/audit_coverage.py`.
"""

from typing import NamedTuple

import numpy as np

from meicore.analysis.prose import Array

DRAWS = 4_000
_TAILS = (0.025, 0.975)
_IMAGINED_RIGHT, _IMAGINED_WRONG, _IMAGINED_MISSED = 4.0, 0.45, 0.5
_STRAY_MENTIONS = 0.03
"""Misses are mostly found beside the model's mentions. A passage with none is taken to be as risky as this many."""


class Tally(NamedTuple):
    """Each is (passages in the sample, characters)."""

    right: Array
    wrong: Array
    missed: Array


class Estimate(NamedTuple):
    """Each is (characters,). A precision or a recall of which the sample says nothing is NaN."""

    value: Array
    low: Array
    high: Array


class Estimates(NamedTuple):
    total: Estimate
    precision: Estimate
    recall: Estimate


def estimate(tally: Tally, tagged: Array, draws: int = DRAWS) -> Estimates:
    """`tagged` is (all passages, characters): the model's counts, which must date from before the sample was read.

    The count is the median of the draws. Precision and recall are as found in the sample.
    """
    right, wrong, missed = (part.sum(0) for part in tally)
    totals = tagged.sum(0)
    later_right, later_missed = _in_unread(tally, tagged, draws)
    all_right = right + later_right
    counts = all_right + missed + later_missed
    return Estimates(
        _with_interval(np.median(counts, axis=0), counts),
        _with_interval(_ratio(right, right + wrong), _ratio(all_right, totals)),
        _with_interval(_ratio(right, right + missed), _ratio(all_right, counts)),
    )


def _in_unread(tally: Tally, tagged: Array, draws: int) -> tuple[Array, Array]:
    """Draws of the right tags and of the missed mentions outside the sample, each (draws, characters)."""
    sample, (passages, characters) = len(tally.right), tagged.shape
    random, unread = np.random.default_rng(0), passages - sample
    # The fewer passages are unread, the further they may stray from the sample's mean.
    steadiness = max(unread, 1) / passages
    weights = random.gamma(steadiness, 1 / steadiness, (draws, sample))
    usual = np.maximum(tagged.sum(0) / np.maximum((tagged > 0).sum(0), 1), 1)
    shapes = _IMAGINED_RIGHT, _IMAGINED_WRONG, _IMAGINED_MISSED
    imagined = (usual * random.gamma(shape, 1, (draws, characters)) for shape in shapes)
    right, wrong, missed = (weights @ part + extra for part, extra in zip(tally, imagined, strict=True))
    tags = tagged.sum(0) - (tally.right + tally.wrong).sum(0)
    risk = (tags + _STRAY_MENTIONS * unread) / (right + wrong + _STRAY_MENTIONS * weights.sum(1, keepdims=True))
    return tags * right / (right + wrong), missed * risk


def _with_interval(value: Array, drawn: Array) -> Estimate:
    low, high = np.quantile(drawn, _TAILS, axis=0)
    return Estimate(value, np.minimum(low, value), np.maximum(high, value))


def _ratio(part: Array, whole: Array) -> Array:
    shares: Array = np.divide(part, whole, out=np.full(part.shape, np.nan), where=whole > 0)
    return shares
