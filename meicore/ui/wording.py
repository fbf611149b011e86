"""Names, numbers and times as the pages put them."""

import re
from datetime import UTC, datetime
from pathlib import Path

from meicore.tagger import FAST_SUFFIX, MODELS

_LONGEST_STEM = 100
# Shown as code, so that it is no link and can still be copied.
_ADDRESS = re.compile(r"https?://[^`]+")
_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit makes links, icons and arrows of these even when they are escaped. A word joiner breaks them unseen.
_STILL_ACTIVE = re.compile(r"(?<=[:@])(?=[\w+/-])|(?<=www)(?=\.)|(?<=[-<>~])(?=[-=>])", re.IGNORECASE)


def literal(text: str) -> str:
    """Markdown that shows the text as it is."""
    return " ".join(f"`{word}`" if _ADDRESS.fullmatch(word) else _escaped(word) for word in text.split())


def _escaped(word: str) -> str:
    return _PUNCTUATION.sub(r"\\\g<0>", _STILL_ACTIVE.sub("\u2060", word))


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def local_time(moment: datetime) -> str:
    local = moment.replace(tzinfo=UTC).astimezone()
    return f"{local.day} {local:%b %Y, %H:%M}"


def duration(seconds: float) -> str:
    if seconds < 5:
        return "a moment"
    if seconds < 58:
        return f"about {round(seconds / 5) * 5} s"
    return f"about {round(seconds / 60)} min" if seconds < 5400 else f"about {seconds / 3600:.1f} hours"


def model_label(name: str) -> str:
    """For a name that loads a model, or the one that its run bears."""
    kind = name.removesuffix(FAST_SUFFIX)
    if kind in MODELS:
        return MODELS[kind].partition(":")[0] + ("" if kind == name else " (fast)")
    return Path(name).name if Path(name).is_absolute() else name


def file_stem(text: str) -> str:
    return re.sub(r"\W+", "-", text).strip("-")[:_LONGEST_STEM] or "untitled"
