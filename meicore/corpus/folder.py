"""Which files of a folder are stories, and what their results are called."""

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from meicore.errors import MeiError
from meicore.formats import STORY_SUFFIXES

SUMMARY = Path("summary.csv")
_HIDDEN = (".", "~$")
"""Word keeps a lock file beside a document that is open."""


@dataclass(frozen=True)
class Source:
    path: Path
    result: Path
    """Within the output folder."""


@dataclass(frozen=True)
class Corpus:
    stories: dict[str, Source]
    """By their paths within the folder."""
    out: Path
    passed_over: list[str]


def find_corpus(folder: Path, out: Path, suffix: str, cast_path: Path | None = None) -> Corpus:
    if out.resolve() == folder.resolve():
        raise MeiError(
            f"The results would be mixed with the stories. Give another folder, such as {folder / 'tagged'}."
        )
    if not os.access(folder, os.R_OK | os.X_OK):
        raise MeiError(f"Cannot read {folder}. Give the path of a readable folder.")
    ours = {path.resolve() for path in (out, cast_path) if path}
    found = sorted(path.relative_to(folder) for path in _walk(folder, ours))
    paths = [path for path in found if path.suffix.lower() in STORY_SUFFIXES or not os.access(folder / path, os.R_OK)]
    if not paths:
        raise MeiError(f"{folder} holds no stories. Their names must end in {', '.join(sorted(STORY_SUFFIXES))}.")
    names = Counter(str(name).casefold() for path in [*paths, SUMMARY] for name in {path, path.with_suffix("")})
    stories = {}
    for path in paths:
        stem = path.with_suffix("")
        is_shared = names[str(stem).casefold()] > 1
        stories[as_text(path)] = Source(folder / path, Path(f"{path if is_shared else stem}{suffix}"))
    if len(stories) < len(paths):
        raise MeiError(f"Some files in {folder} differ only by letters that are not in UTF-8. Rename them.")
    inputs = ours | {Path(os.path.realpath(source.path)) for source in stories.values()}
    for source in stories.values():
        if (out / source.result).resolve() in inputs:
            raise MeiError(f"{out / source.result} is an input, and a result would destroy it. Choose another folder.")
    return Corpus(stories, out, [as_text(path) for path in sorted({*found} - {*paths})])


def as_text(path: Path) -> str:
    """The same on every system and under any locale."""
    return os.fsencode(path.as_posix()).decode("utf-8", "replace")


def _walk(folder: Path, ours: set[Path]) -> Iterator[Path]:
    """A folder that is a link, or that cannot be opened, is given like a file, so that the user is told of it."""
    try:
        paths = [path for path in folder.iterdir() if not path.name.startswith(_HIDDEN)]
    except OSError:
        yield folder
        return
    for path in paths:
        if Path(os.path.realpath(path)) not in ours:
            yield from _walk(path, ours) if path.is_dir() and not path.is_symlink() else [path]
