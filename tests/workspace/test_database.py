import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import create_engine

from meicore.errors import MeiError
from meicore.paths import app_folder
from meicore.store import Store, tables
from meicore.story import Span, Story
from meicore.workspace.workspace import DATABASE_FILE


@pytest.fixture
def path(tmp_path):
    return tmp_path / DATABASE_FILE


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def test_migrations_build_the_tables_that_the_store_expects(workspace, path):
    engine = create_engine(f"sqlite:///{path}")
    with engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []
    engine.dispose()


def test_every_table_and_column_is_described():
    description = (app_folder() / "db" / "README.md").read_text(encoding="utf-8")
    names = {name for table in tables.metadata.tables.values() for name in (table.name, *table.columns.keys())}
    assert {name for name in names if f"`{name}`" not in description} == set()


def test_a_database_of_the_first_release_still_opens(path, reopen):
    run_sql(path, (Path(__file__).parent / "first_release.sql").read_text(encoding="utf-8"))
    workspace = reopen()
    desk = workspace.desk(workspace.stories()[0])

    assert [(m.text, m.entity, m.status) for m in desk.sheet().mentions()] == [
        ("Ada", "Ada", "checked"),
        ("Bea", "Bea", "checked"),
        ("She", "Bea", "checked"),
        ("Tom", None, "checked"),
        ("It", None, "rejected"),
    ]
    assert desk.sheet().cast[0].aliases == ("Miss Vale",)
    assert desk.sheet().redo_label == "a correction"
    assert len(desk.gold(desk.golds()[0].id).mentions) == 4


def test_a_newer_database_is_refused_untouched(path):
    Store(path).close()
    run_sql(path, "UPDATE alembic_version SET version_num = '9999'; PRAGMA journal_mode = DELETE")
    before = path.read_bytes()
    with pytest.raises(MeiError, match="newer MEI Workbench"):
        Store(path)
    assert path.read_bytes() == before


def test_a_file_that_is_no_database_is_refused_untouched(path):
    path.write_bytes(b"my thesis " * 500)
    with pytest.raises(MeiError, match="not a database"):
        Store(path)
    assert path.read_bytes() == b"my thesis " * 500


def test_a_folder_with_odd_characters_holds_a_database(tmp_path):
    folder = tmp_path / "Zoë’s 100% #1"
    folder.mkdir()
    with closing(Store(folder / DATABASE_FILE)) as store:
        store.add_story(Story("Ada ran."))
    assert (folder / DATABASE_FILE).exists()


def test_a_text_comes_back_exactly(workspace, reopen):
    story = Story("\ufeffTitle\r\n🦊 Zoë\0 ran.\r\n", "'); DROP TABLE stories; --", (Span(0, 6),))
    record = workspace.add_story(story)
    assert reopen().desk(record).story == story


@pytest.mark.parametrize("table", ["revisions", "actions", "changes", "golds"])
def test_texts_the_log_and_gold_cannot_be_altered(new_desk, path, table):
    desk = new_desk("Ada ran.")
    desk.review(None, desk.sheet())
    desk.save_gold("First")
    with pytest.raises(sqlite3.IntegrityError, match="never change"):
        run_sql(path, f"UPDATE {table} SET id = id + 100")


def test_deleting_a_story_leaves_nothing_of_it_and_drops_late_results(workspace, new_desk, suggest, path):
    desk = new_desk("Ada ran.", suggestions=[(0, 3, "Ada")])
    desk.review(None, desk.sheet())
    desk.save_gold("First")
    late = desk.sheet().annotation()

    workspace.delete_story(workspace.stories()[0])

    with closing(sqlite3.connect(path)) as connection:
        kept = [name for name in tables.metadata.tables if connection.execute(f"SELECT 1 FROM {name}").fetchone()]
    assert kept == ["annotators"]
    successor = new_desk("Bea hid.")
    with pytest.raises(MeiError, match="deleted"):
        desk.show(late)
    assert list(successor.sheet().mentions()) == []
