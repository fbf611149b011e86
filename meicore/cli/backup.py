"""`mei backup` and `restore`: the whole database, as one file."""

from pathlib import Path
from typing import Annotated

import typer

from meicore.cli.output import notice
from meicore.paths import DATABASE_FILE, data_home


def backup(path: Annotated[Path, typer.Argument(metavar="FILE", help="Where to write the backup.")]) -> None:
    """Copy every story and all work to one file. The app may be running."""
    from meicore.store.backup import back_up

    back_up(data_home() / DATABASE_FILE, path)
    notice(f"The backup is in {path}.")


def restore(path: Annotated[Path, typer.Argument(metavar="FILE", help="What `mei backup` wrote.")]) -> None:
    """Replace every story and all work with a backup, and keep a copy of what is replaced. The app may be running."""
    from meicore.store import database

    kept = database.restore(data_home() / DATABASE_FILE, path)
    notice(f"Restored {path}." + (f" What it replaced is in {kept}." if kept else ""))
