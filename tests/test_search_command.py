import csv
import io
from contextlib import closing

import openpyxl
import pandas as pd
import pytest
from salt_house import long_tagged, shelve, tagged
from typer.testing import CliRunner

from meicore import MeiError
from meicore.cli import mei
from meicore.formats import json
from meicore.formats.tables import table_bytes
from meicore.workspace import Workspace


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "tagged").mkdir()
    (folder / "salt.json").write_text(json.dumps(tagged()), "utf-8")
    (folder / "sums.json").write_text(json.dumps(tagged("=1+1 said Nell \x1b[31m-é", "@Sums")), "utf-8")
    return folder


def search(*arguments):
    return CliRunner().invoke(mei, ["search", *map(str, arguments)])


def test_lines_are_aligned_on_the_mention_and_filtered(folder):
    result = search(folder / "salt.json", "-e", "orrin", "--speaker", "Nell", "--chapters", "2", "--kind", "pronoun")
    lines = result.stdout.splitlines()

    assert [line[line.index("[") :].split()[0] for line in lines] == ["[you]", "[he]", "[his]"]
    assert len({line.index("[") for line in lines}) == 1
    assert "3 unchecked, and so the model’s estimate" in result.stderr


def test_a_folder_is_searched_into_csv_and_xlsx_with_no_formula(folder, tmp_path):
    asked = folder, "-e", "Nell", "--near", "said", "--within", "1", "--in", "narration"
    rows = list(csv.DictReader(io.StringIO(search(*asked, "-f", "csv").stdout)))
    search(*asked, "-o", tmp_path / "lines.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "lines.xlsx").active

    assert {row["story"] for row in rows} == {"The Salt House", "'@Sums"}
    assert rows[-1]["left"] == "'=1+1 said"
    assert sheet.max_row == len(rows) + 1
    assert (sheet.cell(sheet.max_row, 3).value, sheet.cell(sheet.max_row, 3).data_type) == ("=1+1 said", "s")
    assert "\x1b" not in search(*asked).stdout


def test_a_long_file_is_indexed_once_and_again_when_it_changes(tmp_path):
    (file := tmp_path / "long.json").write_text(json.dumps(long_tagged()), "utf-8")
    first, second = (search(file, "-e", "Nell", "--near", "ledger", "-f", "csv") for _ in range(2))
    assert ("Indexing" in first.stderr, "Indexing" in second.stderr) == (True, False)
    assert "ledger" in first.stdout
    assert second.stdout == first.stdout

    file.write_text(file.read_text("utf-8").replace("ledger", "lodger"), "utf-8")
    assert "Mentions found: 0." in search(file, "-e", "Nell", "--near", "ledger").stderr


def test_subfolders_are_searched_but_not_hidden_ones(folder):
    for name, content in (("1813", json.dumps(tagged("Nell ran.", "Deep"))), (".receipts", "{}")):
        (folder / name).mkdir()
        (folder / name / "story.json").write_text(content, "utf-8")

    assert "Deep" in search(folder, "-e", "Nell").stdout


def test_with_no_files_the_library_is_searched(mei_home):
    assert "The library has no tagged story" in search("-e", "Nell").stderr
    with closing(Workspace(mei_home)) as workspace:
        shelve(workspace, tagged())

    assert "[the bride]" in search("-e", "Dinah", "--kind", "nominal").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-e", "Darcy"], "Choose from Nell"),
        (["-e", "Nell", "--chapters", "two"], "such as 3-7"),
        (["-e", "Nell", "--within", "page"], "paragraph or chapter"),
        (["-e", "Nell", "-o", "lines.pdf"], ".txt, .csv or .xlsx"),
    ],
)
def test_a_mistake_is_explained(folder, arguments, message):
    result = search(folder, *arguments)

    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr


def test_an_untagged_story_is_refused(tmp_path):
    (tmp_path / "story.txt").write_text("Nell ran.")

    assert "mei tag" in search(tmp_path / "story.txt", "-e", "Nell").stderr


def test_a_table_keeps_text_as_text_and_numbers_as_numbers():
    frame = pd.DataFrame({"=name": ["{=A1}", "-é", "http://a.b", None], "count": [-1, 2.5, None, 4]})
    rows = list(openpyxl.load_workbook(io.BytesIO(table_bytes(frame, "xlsx"))).active)

    assert [[cell.value for cell in row] for row in rows] == [
        ["=name", "count"],
        ["{=A1}", -1],
        ["-é", 2.5],
        ["http://a.b", None],
        [None, 4],
    ]
    assert not any(cell.data_type == "f" or cell.hyperlink for row in rows for cell in row)
    assert (
        table_bytes(frame, "csv") == "\ufeff'=name,count\r\n{=A1},-1.0\r\n'-é,2.5\r\nhttp://a.b,\r\n,4.0\r\n".encode()
    )
    with pytest.raises(MeiError, match="Choose CSV"):
        table_bytes(pd.DataFrame({"text": ["a" * 40_000]}), "xlsx")
