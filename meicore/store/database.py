"""Open the database file, bring its schema up to date, and run transactions on it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from contextvars import ContextVar
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import URL, Connection, create_engine, event, select
from sqlalchemy.exc import DatabaseError

from meicore.errors import MeiError
from meicore.paths import app_folder
from meicore.store import backup
from meicore.store.tables import metadata

LOCK_WAIT_SECONDS = 2
# What a trigger says of an edit to an earlier revision, where it would be saved but never seen.
_SUPERSEDED = "superseded"


class StorageError(MeiError):
    """The database cannot be read or written just now. The same request may work later."""


class NewerDatabaseError(MeiError):
    """This version does not know the database's schema."""


class Database:
    def __init__(self, path: Path, *, keep_copy: bool = True) -> None:
        """A database of an older version is migrated, after a copy of it is kept."""
        self.path = path
        # The driver's own BEGIN is off, because `writing` needs the IMMEDIATE kind.
        options = {"timeout": LOCK_WAIT_SECONDS, "isolation_level": None}
        self._engine = create_engine(URL.create("sqlite", database=str(path)), connect_args=options)
        event.listen(self._engine, "connect", _configure)
        self._transaction: ContextVar[Connection | None] = ContextVar("transaction", default=None)
        try:
            with self._connected() as connection:
                self._generation = self._generation_of(connection)
            self._migrate(keep_copy)
        except MeiError:
            self.close()
            raise

    def is_current(self) -> bool:
        """False once a backup has been restored over what was opened."""
        with self._connected() as connection:
            return self._generation_of(connection) == self._generation

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """Each statement sees what is committed, and what this thread's own transaction has written."""
        if joined := self._transaction.get():
            yield joined
            return
        with self._connected() as connection:
            self._refuse_if_restored(connection)
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """One transaction that holds the write lock from its start, so that what it reads stays true.

        One begun inside another on the same thread is part of it.
        """
        if joined := self._transaction.get():
            yield joined
            return
        with self._connected() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            self._refuse_if_restored(connection)
            token = self._transaction.set(connection)
            try:
                yield connection
            finally:
                self._transaction.reset(token)
            connection.commit()

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _connected(self) -> Iterator[Connection]:
        try:
            with self._engine.connect() as connection:
                yield connection
        except DatabaseError as error:
            if str(error.orig) == _SUPERSEDED:
                raise StorageError("The story’s text has been corrected. Reload, and make this edit again.") from error
            raise StorageError(
                f"The database {self.path} cannot be used: {error.orig}. Check that the disk has room, that you may "
                "write to that folder, and that no other program has the file open."
            ) from error

    def _generation_of(self, connection: Connection) -> object:
        """A restore gives the file a new number, or if it was damaged puts another file in its place."""
        number = connection.exec_driver_sql("PRAGMA user_version").scalar()
        return number, self.path.exists() and self.path.stat().st_ino

    def _refuse_if_restored(self, connection: Connection) -> None:
        if self._generation_of(connection) != self._generation:
            raise StorageError("The database has been restored from a backup just now. Reload the page.")

    def _migrate(self, keep_copy: bool) -> None:
        config = Config()
        config.set_main_option("script_location", str(app_folder() / "db" / "migrations").replace("%", "%%"))
        known = [script.revision for script in ScriptDirectory.from_config(config).walk_revisions()]
        with self.reading() as connection:
            found = MigrationContext.configure(connection).get_current_revision()
            if found is not None and found not in known:
                raise NewerDatabaseError(
                    f"The database {self.path} was written by a newer MEI Workbench, and has been left as it is. "
                    "Upgrade MEI Workbench, or set MEI_HOME to another folder."
                )
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
        if found != known[0]:
            with self.writing() as config.attributes["connection"]:
                if found and keep_copy:
                    backup.keep_copy(self.path, "migration")
                command.upgrade(config, "head")


def restore(path: Path, source: Path) -> Path | None:
    """Replace the database at `path` with a backup. Returns where a copy of the replaced one is, if there was one."""
    try:
        return backup.restore(path, source, _is_usable)
    except NewerDatabaseError:
        raise MeiError(f"{source} was written by a newer MEI Workbench. Upgrade first. Nothing has changed.") from None


def _is_usable(path: Path) -> bool:
    """Migrates it, and then looks for every table and column."""
    try:
        with closing(Database(path, keep_copy=False)) as database, database.reading() as connection:
            for table in metadata.tables.values():
                connection.execute(select(table).limit(0))
    except StorageError:
        return False
    return True


def _configure(connection: sqlite3.Connection, _record: object) -> None:
    connection.execute("PRAGMA foreign_keys = ON")
    # Or a deleted story would stay in the file's free pages, and so in every backup. Builds differ in their default.
    connection.execute("PRAGMA secure_delete = ON")
