import json

import pytest

from meicore import MeiError
from meicore.training.labelling.__main__ import check_and_store
from meicore.training.labelling.passage import Passage
from meicore.training.labelling.standoff import Excerpt, read_labels

SOURCE = "PREFACE\r\n\r\nTom gave it to his old\r\nfather. “You lost it,” said Ann."
LABELS = "1 [Tom]T [it]lamp [[his]T old father]\n2 A>T [You]T [it]lamp [Ann]A\n"


@pytest.fixture
def store(tmp_path):
    (tmp_path / "book.txt").write_bytes(SOURCE.encode())
    Passage.cut("001-book", Excerpt("book.txt", 11, len(SOURCE), "train"), SOURCE).save(tmp_path, "001")

    def store(notation):
        (tmp_path / "001.lab").write_text(notation, encoding="utf-8")
        check_and_store(tmp_path, "001", tmp_path / "labels")
        return read_labels(tmp_path / "labels", tmp_path)[0]

    return store


def test_the_notation_becomes_clusters_and_speakers(store):
    passage = store(LABELS)
    clusters = [[passage.text[start:end] for start, end in cluster] for cluster in passage.clusters]
    [(quotation, speaker, addressee)] = passage.speeches

    assert sorted(clusters) == [["Ann"], ["Tom", "his", "You"], ["his old\r\nfather"], ["it", "it"]]
    assert passage.text[slice(*quotation)] == "“You lost it,”"
    assert (clusters[speaker][0], clusters[addressee][0]) == ("Ann", "Tom")


def test_stored_labels_hold_none_of_the_text(store, tmp_path):
    store(LABELS)
    stored = json.dumps(json.loads((tmp_path / "labels" / "001-book.json").read_bytes()))
    assert not any(word in stored for word in ("Tom", "Ann", "father", "lamp"))


@pytest.mark.parametrize(("right", "wrong"), [("[Ann]A", "[Anne]A"), ("[You]T ", ""), ("A>T ", "")])
def test_a_slip_stores_nothing(store, tmp_path, right, wrong):
    with pytest.raises(MeiError, match="NOT stored"):
        store(LABELS.replace(right, wrong))
    assert not (tmp_path / "labels").exists()


def test_labels_are_refused_for_another_edition(store, tmp_path):
    store(LABELS)
    (tmp_path / "book.txt").write_bytes(SOURCE.replace("old", "own").encode())
    with pytest.raises(MeiError, match="same edition"):
        read_labels(tmp_path / "labels", tmp_path)
