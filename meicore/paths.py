"""Where the database and caches live."""

import os
import tempfile
from pathlib import Path

from platformdirs import user_data_path

from meicore.errors import MeiError

SQLITE_ENDINGS = ("", "-wal", "-shm")
"""Of a database, and of the two files that SQLite keeps beside it."""
DATABASE_FILE = "workbench.db"


def data_home() -> Path:
    """The folder in MEI_HOME, or else the user's data folder. It is made if need be, and must be writable."""
    home = Path(os.environ.get("MEI_HOME") or user_data_path("mei-workbench", appauthor=False)).expanduser().absolute()
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=home).close()
    except OSError as error:
        raise MeiError(
            f"The data folder {home} cannot be written to ({error.strerror}). "
            "Make it writable, or set the MEI_HOME environment variable to a folder that is."
        ) from error
    return home


def database_files() -> list[Path]:
    return [data_home() / f"{DATABASE_FILE}{ending}" for ending in SQLITE_ENDINGS]


def app_folder() -> Path:
    """Where `app.py`, `pages` and `db` are: inside the package when installed from a wheel, else in the checkout."""
    package = Path(__file__).resolve().parent
    return package / "_app" if (package / "_app").is_dir() else package.parent
