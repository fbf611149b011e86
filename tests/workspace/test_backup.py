import shutil
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import pytest

from meicore.errors import MeiError
from meicore.paths import DATABASE_FILE
from meicore.store import StorageError, Store
from meicore.store import backup as backups
from meicore.store.backup import back_up
from meicore.store.database import restore
from meicore.story import Span, Story

FIRST_RELEASE = Path(__file__).parent / "first_release.sql"


@pytest.fixture
def live(tmp_path):
    return tmp_path / DATABASE_FILE


@pytest.fixture
def backup(new_desk, live, tmp_path):
    """Of one story, while it is open and its work is still in the write-ahead log."""
    new_desk("Ada ran.").assign([Span(0, 3)], "Ada")
    back_up(live, tmp_path / "Zoë’s #1.bak")
    return tmp_path / "Zoë’s #1.bak"


def sql(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def value(path, query):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute(query).fetchone()[0]


def titles(path):
    with closing(Store(path)) as store:
        return [record.title for record in store.stories()]


def test_a_restore_brings_the_work_back_keeps_what_it_replaces_and_stops_stale_writers(workspace, backup, live, reopen):
    stale = workspace.desk(workspace.stories()[0])
    stale.assign([Span(0, 3)], "Bea")
    workspace.add_story(Story("Bea hid."))
    untouched = backup.read_bytes()

    kept = restore(live, backup)

    assert not workspace.is_current()
    with pytest.raises(StorageError, match="restored"):
        stale.reject([Span(0, 3)])
    fresh = reopen()
    assert [m.entity for record in fresh.stories() for m in fresh.desk(record).sheet().mentions()] == ["Ada"]
    assert titles(kept) == ["Bea hid.", "Ada ran."]
    assert backup.read_bytes() == untouched
    assert list(backup.parent.glob(f"{backup.name}*")) == [backup]


def test_each_edit_acknowledged_around_a_restore_is_in_the_copy_that_it_keeps(workspace, backup, live):
    added = []

    def keep_adding():
        with suppress(StorageError):
            for _ in range(2_000):
                added.append(store.add_story(Story("Bea hid.")))
                time.sleep(0.002)

    with closing(Store(live)) as store, ThreadPoolExecutor(1) as pool:
        pool.submit(keep_adding)
        kept = restore(live, backup)
    assert len(titles(kept)) == 1 + len(added) > 1
    assert titles(live) == ["Ada ran."]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.write_text("my thesis " * 500), "no backup"),
        (lambda path: path.write_bytes(b""), "no backup"),
        (lambda path: path.write_bytes(path.read_bytes()[:-9000]), "damaged"),
        (lambda path: sql(path, "DROP TABLE golds"), "no backup"),
        (lambda path: sql(path, "DROP TABLE suggestions"), "damaged"),
        (lambda path: sql(path, "DELETE FROM stories"), "damaged"),
        (lambda path: sql(path, "UPDATE alembic_version SET version_num = '9999'"), "newer MEI Workbench"),
        (Path.unlink, "no file"),
    ],
)
def test_a_bad_backup_is_refused_before_anything_changes(workspace, backup, live, spoil, cause):
    spoil(backup)
    with pytest.raises(MeiError, match=cause):
        restore(live, backup)
    assert workspace.is_current()
    assert not (live.parent / "backups").exists()


def test_a_locked_database_is_left_as_it_was(workspace, backup, live, monkeypatch):
    monkeypatch.setattr(backups, "LOCK_WAIT_SECONDS", 0.05)
    with closing(sqlite3.connect(live)) as other:
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(MeiError, match="locked"):
            restore(live, backup)
        back_up(live, backup)
    assert workspace.is_current()


def test_a_damaged_or_missing_database_can_be_restored(backup, tmp_path):
    (tmp_path / "other").mkdir()
    path = tmp_path / "other" / DATABASE_FILE
    assert restore(path, backup) is None
    path.write_bytes(b"scrambled" * 500)
    assert restore(path, backup).read_bytes() == b"scrambled" * 500
    assert titles(path) == ["Ada ran."]


def test_a_backup_replaces_only_an_earlier_backup(backup, live, tmp_path):
    (tmp_path / "thesis.txt").write_text("my thesis")
    for target in (tmp_path / "thesis.txt", live, Path(f"{live}-wal"), tmp_path):
        with pytest.raises(MeiError, match="not an earlier backup"):
            back_up(live, target)
    with pytest.raises(MeiError, match="Cannot back up"):
        back_up(live, tmp_path / "missing" / "copy.db")
    assert (tmp_path / "thesis.txt").read_text() == "my thesis"


def test_the_database_is_copied_before_a_migration_and_that_copy_can_be_restored(live):
    sql(live, FIRST_RELEASE.read_text(encoding="utf-8"))
    before = titles(live)
    [copy] = (live.parent / "backups").iterdir()
    version = "SELECT version_num FROM alembic_version"
    assert value(copy, version) == "0001" != value(live, version)
    restore(live, copy)
    assert titles(live) == before != []
    assert len(list((live.parent / "backups").iterdir())) == 2


def test_a_backup_does_not_replace_the_database_of_another_data_folder(backup, live, tmp_path):
    (tmp_path / "other").mkdir()
    with closing(Store(other := tmp_path / "other" / DATABASE_FILE)) as store:
        store.add_story(Story("Bea hid.", "Theirs"))
    with pytest.raises(MeiError, match="not an earlier backup"):
        back_up(live, other)
    assert titles(other) == ["Theirs"]


def test_a_damaged_database_does_not_replace_a_good_backup(workspace, backup, live):
    workspace.close()
    page, size = value(live, "SELECT rootpage FROM sqlite_master WHERE name = 'changes'"), 4096
    with live.open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)
    good = backup.read_bytes()
    with pytest.raises(MeiError, match="damaged"):
        back_up(live, backup)
    assert backup.read_bytes() == good


def test_the_log_of_a_lost_database_is_kept_out_of_the_restored_one(workspace, backup, live, tmp_path):
    workspace.add_story(Story("Bea hid."))
    (tmp_path / "other").mkdir()
    path = tmp_path / "other" / DATABASE_FILE
    shutil.copy(f"{live}-wal", f"{path}-wal")
    restore(path, backup)
    assert titles(path) == ["Ada ran."]


def test_a_backup_holds_nothing_of_a_deleted_story(workspace, live, tmp_path):
    workspace.delete_story(workspace.add_story(Story("An unpublished secret. " * 2000)))
    back_up(live, tmp_path / "copy.db")
    assert b"secret" not in (tmp_path / "copy.db").read_bytes()
