"""The gold that a fine-tuning learns from: out of the library, or out of files."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from meicore.errors import MeiError
from meicore.formats.incoming import read_with_text, read_work
from meicore.store import StoryRecord
from meicore.training.gold import Reviewed
from meicore.work import Work
from meicore.workspace.versions import Versions


class Source(NamedTuple):
    work: Work
    file: str | None = None
    """None for gold from the library."""


def library_gold(
    versions: Versions, records: Sequence[StoryRecord], names: Collection[str], *, chosen: bool
) -> list[Source]:
    """Each story's latest gold, or its versions with those names. A sample's own gold counts only if `chosen`."""
    sources, wanted = [], {name.casefold() for name in names}
    for record in sorted(set(records)):
        golds = [v for v in versions.golds(record) if chosen or not record.is_sample or (v.gold and v.gold.annotator)]
        taken = [version for version in golds if version.name.casefold() in wanted] if wanted else golds[:1]
        if chosen and not taken:
            listed = ", ".join(f"“{version.name}”" for version in golds)
            raise MeiError(
                f"“{record.title}” has no gold of that name. Choose from {listed}."
                if golds
                else f"“{record.title}” has no saved gold. Review some of it in the app, and save that as gold."
            )
        sources += [Source(versions.work(record, version)) for version in taken]
    found = {(source.work.origin.gold or "").casefold() for source in sources}
    if missing := [name for name in names if name.casefold() not in found]:
        raise MeiError(f"There is no gold called “{missing[0]}”. The app's Library lists each story's gold.")
    return sources


def file_gold(path: Path) -> list[Source]:
    sources = [Source(incoming.work, path.name) for incoming in read_work(read_with_text(path), path.name)]
    if not any(Reviewed.of(source.work).mentions for source in sources):
        raise MeiError(f"{path.name} has no checked mention in a reviewed passage. Export a gold version instead.")
    return sources
