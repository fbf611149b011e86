"""Open the database file, bring its schema up to date, and run transactions on it."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import URL, Connection, create_engine, event
from sqlalchemy.exc import DatabaseError

from meicore.errors import MeiError
from meicore.paths import app_folder

LOCK_WAIT_SECONDS = 2


class StorageError(MeiError):
    """The database cannot be read or written just now. The same request may work later."""


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        # The driver's own BEGIN is off, because `writing` needs the IMMEDIATE kind.
        options = {"timeout": LOCK_WAIT_SECONDS, "isolation_level": None}
        self._engine = create_engine(URL.create("sqlite", database=str(path)), connect_args=options)
        event.listen(self._engine, "connect", _enforce_foreign_keys)
        self._migrate()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """Each statement sees what is committed."""
        try:
            with self._engine.connect() as connection:
                yield connection
        except DatabaseError as error:
            raise StorageError(
                f"The database {self.path} cannot be used: {error.orig}. Check that the disk has room, that you may "
                "write to that folder, and that no other program has the file open."
            ) from error

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """One transaction that holds the write lock from its start, so that what it reads stays true."""
        with self.reading() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection
            connection.commit()

    def close(self) -> None:
        self._engine.dispose()

    def _migrate(self) -> None:
        config = Config()
        config.set_main_option("script_location", str(app_folder() / "db" / "migrations").replace("%", "%%"))
        known = [script.revision for script in ScriptDirectory.from_config(config).walk_revisions()]
        with self.reading() as connection:
            found = MigrationContext.configure(connection).get_current_revision()
            if found is not None and found not in known:
                raise MeiError(
                    f"The database {self.path} was written by a newer MEI Workbench, and has been left as it is. "
                    "Upgrade MEI Workbench, or set MEI_HOME to another folder."
                )
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
        if found != known[0]:
            with self.writing() as config.attributes["connection"]:
                command.upgrade(config, "head")


def _enforce_foreign_keys(connection: sqlite3.Connection, _record: object) -> None:
    connection.execute("PRAGMA foreign_keys = ON")
