import csv as stdlib_csv
import io

import pytest

from meicore.errors import MeiError
from meicore.formats import cast, csv, json
from meicore.model import Suggestion
from meicore.story import Annotation, Entity, Mention, Span, Story

STORY = Story("Zoë met Mr. Vale.")
CAST = (Entity("Zoë", aliases=("Zo", "Miss Vale"), narrator=True), Entity("Mr. Vale"))


def exported(words, name):
    annotation = Annotation(Story(words), (Entity(name, "7"),), (Mention(0, len(words), words, "7", 0.5),))
    return list(stdlib_csv.DictReader(io.StringIO(csv.dumps(annotation), newline="")))


def test_csv_has_a_row_a_mention_even_when_it_wraps():
    words = 'Ada,\r\n"Vale"'
    assert exported(words, "Ada") == [
        {
            "start": "0",
            "end": "12",
            "text": words,
            "entity": "7",
            "name": "Ada",
            "confidence": "0.5",
            "status": "suggested",
        }
    ]


@pytest.mark.parametrize("words", ["=1+1", "+Ada", "-Ada", "@Ada", " =Ada", "\tAda", "\r=Ada", "＝Ada"])
def test_no_csv_cell_runs_as_a_formula(words):
    [row] = exported(words, words)
    assert row["text"] == row["name"] == f"'{words}"


def test_a_cast_list_has_a_name_a_line():
    data = "# the leads\r\nZoë \r\n\r\nVale, the\xa0elder\r\n".encode("cp1252")
    assert cast.read_cast(data, "cast.txt", STORY) == (Entity("Zoë"), Entity("Vale, the elder"))


@pytest.mark.parametrize(
    "table",
    [
        "name,aliases,narrator\nZoë,Zo; Miss Vale,yes\nMr. Vale\n",
        '\ufeffMy cast\r\n\r\nNarrator;Name;Aliases;Notes\r\nTRUE;Zoë;"Zo, Miss Vale";lead\r\n;;;\r\n;Mr. Vale;;\r\n',
        "name\taliases\tnarrator\nZoë\tZo|Miss Vale\t1\nMr. Vale\t\t0",
    ],
)
def test_a_cast_table_is_read_as_spreadsheets_save_it(table):
    assert cast.read_cast(table.encode(), "cast.csv", STORY) == CAST


def test_a_written_cast_reads_back_under_any_file_name():
    entities = (*CAST, Entity("Mr. Vale", "the younger"), Entity("=Ada"), Entity("'=Bea"))
    written = cast.dumps([Suggestion(entity, 3) for entity in entities])
    assert cast.read_cast(written.encode(), "cast.txt", STORY) == entities


def test_pins_apply_only_to_the_text_that_they_were_made_for():
    pinned = Entity("Zoë", pins=(Span(0, 3),))
    data = json.dumps(Annotation(STORY, (pinned,), ())).encode()
    assert cast.read_cast(data, "cast.json", STORY) == (pinned,)
    assert cast.read_cast(data, "cast.json", Story("Then Zoë left.")) == (Entity("Zoë"),)


def test_a_json_cast_needs_no_text():
    assert cast.read_cast(b'{"entities": [{"name": "Ada"}]}', "cast", STORY) == (Entity("Ada"),)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("who,aliases\nAda,\n", "no column headed 'name'"),
        ("name,aliases\nAda,\n,Bee\n", "line 3 has no name"),
        ("name,narrator\nAda,maybe\n", "line 2: narrator is 'maybe'"),
        ("name,aliases\nAda,Addy,Miss Vale\n", "line 2 has more cells"),
    ],
)
def test_a_faulty_cast_table_is_refused_with_its_line(table, cause):
    with pytest.raises(MeiError, match=cause):
        cast.read_cast(table.encode(), "cast.csv", STORY)
