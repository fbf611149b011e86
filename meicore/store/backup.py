"""Copy a database, and put a copy back. Both go through SQLite's backup API, and so are safe while the app runs."""

import secrets
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from meicore.errors import MeiError
from meicore.paths import SQLITE_ENDINGS

LOCK_WAIT_SECONDS = 10
BACKUPS_FOLDER = "backups"
# Fewer than any database of ours has, so that a restore always pauses once with the write lock held.
_PAGES_A_STEP = 4


def back_up(database: Path, target: Path) -> None:
    """Write one self-contained file, whole or not at all. It may replace an earlier backup, and nothing else."""
    if not database.exists():
        raise MeiError(f"There is no database at {database} yet. Add a story first, or set MEI_HOME to its folder.")
    with _explaining(f"Cannot back up to {target}", "Choose a folder that exists, is writable and has room."):
        if target.exists() and (_is_part_of(database, target) or not _is_backup(target)):
            raise MeiError(f"{target} exists, and is not an earlier backup. Choose another name.")
        with TemporaryDirectory(prefix=".mei-", dir=target.resolve().parent) as folder:
            _copy(database, draft := Path(folder) / "draft")
            if not _is_sound(draft):
                raise MeiError(f"The database {database} is damaged, so it was not copied. Restore an earlier backup.")
            draft.chmod(0o600)
            draft.replace(target.resolve())


def keep_copy(database: Path, occasion: str) -> Path:
    """Back up into the data folder, under a name that says when and why."""
    target = _copy_name(database, occasion)
    back_up(database, target)
    return target


def restore(database: Path, source: Path, is_usable: Callable[[Path], bool]) -> Path | None:
    """Put a backup in place, if `is_usable` passes a copy of that. Returns the copy of what was replaced."""
    with (
        _explaining(f"Cannot restore {source}", "The database is as it was."),
        TemporaryDirectory(prefix=".mei-", dir=database.parent) as folder,
    ):
        _check_source(database, source)
        _copy(source, staged := Path(folder) / source.name)
        if not (_is_sound(staged) and is_usable(staged)):
            raise _refusal(source)
        with closing(_connect(staged)) as connection:
            # Tells each process that has the database open that what it remembers is no longer so.
            connection.execute(f"PRAGMA user_version = {1 + secrets.randbelow(2**31 - 1)}")
        if database.exists() and _is_sound(database):
            return _overwrite(database, staged)
        kept = _set_aside(database)
        staged.replace(database)
        return kept


def _check_source(database: Path, source: Path) -> None:
    if not source.is_file():
        raise MeiError(f"There is no file at {source}. Give the path of one that `mei backup` wrote.")
    if _is_part_of(database, source):
        raise MeiError(f"{source} is the database itself. Give a file that `mei backup` wrote.")
    if not _is_ours(source):
        raise _refusal(source)


def _refusal(source: Path) -> MeiError:
    return MeiError(f"{source} is damaged, or is no backup of MEI Workbench. The database is as it was.")


def _overwrite(database: Path, staged: Path) -> Path:
    """The old content is copied with the write lock held, so that no edit can fall between the copy and the restore."""
    kept: list[Path] = []

    def after_step(status: int, _remaining: int, _total: int) -> None:
        if status in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
            raise sqlite3.OperationalError("another program has the database locked")
        if not kept:
            kept.append(keep_copy(database, "restore"))

    with closing(_connect(staged)) as source, closing(_connect(database)) as target:
        target.execute("PRAGMA journal_mode = WAL")
        source.backup(target, pages=_PAGES_A_STEP, progress=after_step)
    return kept[0]


def _set_aside(database: Path) -> Path | None:
    """Move what is left of a damaged database, as it is. SQLite would play a log left behind into the new file."""
    if not (left := [ending for ending in SQLITE_ENDINGS if Path(f"{database}{ending}").exists()]):
        return None
    target = _copy_name(database, "restore-damaged")
    for ending in left:
        Path(f"{database}{ending}").replace(f"{target}{ending}")
    return Path(f"{target}{left[0]}")


def _copy_name(database: Path, occasion: str) -> Path:
    folder = database.parent / BACKUPS_FOLDER
    with _explaining(f"Cannot keep a copy of the database in {folder}", "Make that folder writable."):
        folder.mkdir(exist_ok=True)
    return folder / f"{datetime.now(UTC):%Y-%m-%d-%H%M%S-%f}-before-{occasion}.db"


def _copy(source: Path, target: Path) -> None:
    with closing(_connect(source)) as reader, closing(_connect(target)) as writer:
        # Fails if the source stays locked, where `backup` would wait for ever.
        reader.executescript("BEGIN; SELECT count(*) FROM sqlite_master")
        reader.backup(writer)
        writer.execute("PRAGMA journal_mode = DELETE")


def _is_part_of(database: Path, file: Path) -> bool:
    parts = (Path(f"{database}{ending}") for ending in SQLITE_ENDINGS)
    return any(part.exists() and part.samefile(file) for part in parts)


def _is_ours(file: Path) -> bool:
    query = "SELECT count(*) FROM sqlite_master WHERE name IN ('alembic_version', 'revisions', 'golds')"
    return file.is_file() and _answer(file, query) == (3,)


def _is_backup(file: Path) -> bool:
    """The database of a data folder has a write-ahead log, and a backup has none."""
    return _is_ours(file) and _answer(file, "PRAGMA journal_mode") != ("wal",)


def _is_sound(file: Path) -> bool:
    return _answer(file, "PRAGMA integrity_check") == ("ok",) and not _answer(file, "PRAGMA foreign_key_check")


def _answer(file: Path, query: str) -> object:
    """The first row, or None if there is none or the file is damaged."""
    try:
        with closing(_connect(file)) as connection:
            return connection.execute(query).fetchone()
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT):
            return None
        raise


def _connect(file: Path) -> sqlite3.Connection:
    return sqlite3.connect(file, timeout=LOCK_WAIT_SECONDS, isolation_level=None)


@contextmanager
def _explaining(failure: str, remedy: str) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        raise MeiError(f"{failure}: {error.strerror if isinstance(error, OSError) else error}. {remedy}") from error
