"""Recognise text that a model was trained on, whatever its edition, from a sample of hashes of its phrases."""

import re
import zlib
from collections.abc import Iterable

import numpy as np

_PHRASE_WORDS = 12
_ONE_KEPT_IN = 32
_ENOUGH_TO_TELL = 2
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
# Tokenisers split `cannot` and `don't`, which changes only the few phrases that hold them.
_WORD = re.compile(r"[^\W_]+")


def fingerprint(texts: Iterable[str]) -> np.ndarray:
    return np.unique(np.concatenate([np.zeros(0, np.int64), *map(_sampled_phrases, texts)]))


def is_familiar(text: str, seen: np.ndarray) -> bool:
    return len(np.intersect1d(_sampled_phrases(text), seen)) >= _ENOUGH_TO_TELL


def _sampled_phrases(text: str) -> np.ndarray:
    words = np.fromiter((zlib.crc32(word[0].encode()) for word in _WORD.finditer(text.casefold())), np.uint64)
    hashes = np.zeros(max(0, len(words) - _PHRASE_WORDS + 1), np.uint64)
    for place in range(_PHRASE_WORDS):
        hashes = (hashes + words[place : place + len(hashes)]) * _MULTIPLIER
    return hashes[hashes < 2**64 // _ONE_KEPT_IN].astype(np.int64)
