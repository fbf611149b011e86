import shutil

import pytest
import torch
from conll_files import conll
from test_free_labels import SCENE
from typer.testing import CliRunner

import meicore
from meicore import MeiError, Span
from meicore.cli import mei
from meicore.meira.config import BASE
from meicore.meira.weights import load_weights, save_weights, shipped_weights
from meicore.model import no_progress
from meicore.training import loop, recipe, unlabelled
from meicore.training.corpora import Example, Marking, read_corpora
from meicore.training.labelling import selection
from meicore.training.labelling.standoff import Excerpt, LabelledPassage, write_labels

TEXT = 'Ada ran. She hid her hat. "I won," said Tom.'
CLUSTERS = [[Span(0, 3), Span(9, 12), Span(17, 20)], [Span(27, 28), Span(40, 43)]]
MENTIONS = [(0, 0, "Ada", "PROP"), (1, 0, "Ada", "PRON"), (1, 2, "Ada", "PRON"), (2, 1, "Tom", "PRON")]
BRIEF = recipe.Schedule(heads=2, everything=2, referee=2)


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


@pytest.fixture
def data(tmp_path):
    folder = tmp_path / "data"
    rows = [
        f"MENTION\tT{n}\t{sentence}\t{word}\t{sentence}\t{word}\t-\tPER\t{kind}\nCOREF\tT{n}\t{who}\n"
        for n, (sentence, word, who, kind) in enumerate([*MENTIONS, (2, 6, "Tom", "PROP")])
    ]
    write(folder / "litbank/train/quay.conll", "")
    write(folder / "litbank/tsv/quay.txt", "Ada ran .\nShe hid her hat .\n“ I won , ” said Tom .\n")
    write(folder / "litbank/tsv/quay.ann", "".join(rows))
    write(folder / "litbank/quotations/quay.ann", "QUOTE\tQ1\t2\t0\t2\t4\t-\nATTRIB\tQ1\tTom\n")
    write(folder / "fantasycoref/dev.conll", conll("fox", "A/(0 fox/0) slept .", "He/(0) woke , and he/(0) ran ."))
    for name in ("fable", "tale"):
        write(folder / f"{name}.txt", TEXT)
        passage = LabelledPassage(name, "train", TEXT, CLUSTERS, [(Span(26, 34), 1, None)])
        write_labels(passage, Excerpt(f"{name}.txt", 0, len(TEXT), "train"), folder / "labels")
    return folder


def test_mei_train_makes_a_model_that_has_learnt_its_data(data, tmp_path):
    output = tmp_path / "model"
    arguments = ["train", str(data), "-o", str(output), "--labels", str(data / "labels"), "--epochs", "15"]
    assert CliRunner().invoke(mei, [*arguments, "--fast"], catch_exceptions=False).exit_code == 0

    result = meicore.load(output).tag(TEXT, ["Ada"])
    assert [mention.span for mention in result.mentions] == CLUSTERS[0]


def test_a_stopped_run_resumes_and_ends_as_an_unbroken_one(data, tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    corpora, steps = read_corpora(data, data / "labels"), []

    def stop_halfway(stage, done, total):
        if stage == "Training on everything":
            steps.append(done)
            if steps == [0, 1, 2, 3]:
                raise KeyboardInterrupt

    recipe.train(corpora, BASE, tmp_path / "unbroken", BRIEF, None, no_progress)
    with pytest.raises(KeyboardInterrupt):
        recipe.train(corpora, BASE, tmp_path / "resumed", BRIEF, None, stop_halfway)
    recipe.train(corpora, BASE, tmp_path / "resumed", BRIEF, None, stop_halfway)

    assert torch.backends.mkldnn.matmul.fp32_precision != "bf16"
    assert steps == [0, 1, 2, 3, 3, 4, 5, 6]
    assert meicore.load(tmp_path / "resumed").model.version == meicore.load(tmp_path / "unbroken").model.version
    with pytest.raises(MeiError, match="other data or settings"):
        recipe.train(corpora, BASE, tmp_path / "resumed", recipe.Schedule(heads=1), None, no_progress)


@pytest.mark.parametrize("missing", ["fantasycoref/dev.conll", "litbank/tsv/quay.ann", "tale.txt"])
def test_missing_data_is_named_before_any_training(data, missing):
    (data / missing).unlink()
    with pytest.raises(MeiError, match=missing.rpartition("/")[2]):
        read_corpora(data, data / "labels")


@pytest.fixture
def shelves(data, monkeypatch):
    """One book of each kind that must be avoided, and one that may be used."""
    monkeypatch.setattr(selection, "_OPENING_WORDS", 10)
    monkeypatch.setattr(selection, "_PASSAGE_WORDS", range(150, 200))
    for split in ("dev", "test"):
        write(data / f"litbank/{split}/1_{split}_book_brat.conll", "")
    for title in ("1_dev_book", "2_pride_and_prejudice", "3_for_referee", "4_with_dev_passage", "5_free"):
        write(data / f"novels/{title}.txt", f"{TEXT}\n\n{SCENE * 20}")
    write(data / "tales/fox.txt", "The fox slept. " * 100)
    (data / "labels" / "fable.json").unlink()
    for name, split, title in (("a", "train", "3_for_referee"), ("b", "dev", "4_with_dev_passage")):
        excerpt = Excerpt(f"novels/{title}.txt", 0, len(TEXT), split)
        write_labels(LabelledPassage(name, split, TEXT, CLUSTERS, []), excerpt, data / "labels")
    return unlabelled.read_unlabelled(data, data / "labels", read_corpora(data, data / "labels"))


def test_unlabelled_passages_keep_to_their_budget_and_avoid_the_books_that_judge(shelves):
    assert (list(shelves.novels), list(shelves.tales)) == (["novels/5_free.txt"], ["tales/fox.txt"])
    for make in (unlabelled.plain_examples, unlabelled.free_examples):
        assert 500 <= sum(len(example.text.split()) for example in make(shelves, 500)) < 700
        assert make(shelves, 0) == []
        with pytest.raises(MeiError, match="words short"):
            make(shelves, 10_000)


def test_a_student_takes_on_its_teachers_reading(tmp_path):
    """This teacher sees no mention anywhere."""
    start, weights = shipped_weights(fast=True), load_weights(shipped_weights(fast=True))
    weights.network.proposer.length.data -= 25
    save_weights(tmp_path / "teacher", weights.config, weights.network, weights.referee, weights.seen)
    examples = [Example("plain", TEXT, Marking.SOME, [])]
    schedule = recipe.Schedule(everything=20, learning_rate=2e-3)
    recipe.refine(start, examples, tmp_path / "student", schedule, teachers=[tmp_path / "teacher"])

    found = [len(meicore.load(folder).tag(TEXT, ["Ada"]).mentions) for folder in (start, tmp_path / "student")]
    assert found[0] == 3 > found[1]


@pytest.mark.usefixtures("shelves")
def test_mei_train_goes_on_with_free_labels_and_a_teacher_and_fits_a_new_referee(data, tmp_path):
    teacher, output = shutil.copytree(shipped_weights(fast=True), tmp_path / "teacher"), tmp_path / "model"
    arguments = ["train", str(data), "-o", str(output), "--labels", str(data / "labels"), "--fast"]
    arguments += [
        "--free-labels",
        "1",
        "--distil",
        "1",
        "--teacher",
        str(teacher),
        "--teacher",
        str(teacher.with_name("other")),
    ]
    shutil.copytree(teacher, teacher.with_name("other"))
    assert CliRunner().invoke(mei, arguments, catch_exceptions=False).exit_code == 0

    before, after = load_weights(teacher), load_weights(output)
    assert len(list((output / "work" / "targets").iterdir())) == 2
    assert 0 < (after.network.span.weight - before.network.span.weight).abs().max() < 0.01
    assert (after.referee.node.weight - before.referee.node.weight).abs().max() > 0.1
    assert set(before.seen) <= set(after.seen)
