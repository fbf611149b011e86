import pytest
from conll_files import conll
from typer.testing import CliRunner

import meicore
from meicore import MeiError, Span
from meicore.cli import mei
from meicore.meira.config import BASE
from meicore.model import no_progress
from meicore.training import loop, recipe
from meicore.training.corpora import read_corpora
from meicore.training.labelling.standoff import Excerpt, LabelledPassage, write_labels

TEXT = 'Ada ran. She hid her hat. "I won," said Tom.'
CLUSTERS = [[Span(0, 3), Span(9, 12), Span(17, 20)], [Span(27, 28), Span(40, 43)]]
MENTIONS = [(0, 0, "Ada", "PROP"), (1, 0, "Ada", "PRON"), (1, 2, "Ada", "PRON"), (2, 1, "Tom", "PRON")]
BRIEF = recipe.Epochs(heads=2, everything=2, referee=2)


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
    write(folder / "tale.txt", TEXT)
    for name in ("one", "two"):
        passage = LabelledPassage(name, "train", TEXT, CLUSTERS, [(Span(26, 34), 1, None)])
        write_labels(passage, Excerpt("tale.txt", 0, len(TEXT), "train"), folder / "labels")
    return folder


def test_mei_train_makes_a_model_that_has_learnt_its_data(data, tmp_path):
    output = tmp_path / "model"
    arguments = ["train", str(data), "-o", str(output), "--labels", str(data / "labels"), "--epochs", "15"]
    assert CliRunner().invoke(mei, arguments, catch_exceptions=False).exit_code == 0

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

    assert steps == [0, 1, 2, 3, 3, 4, 5, 6]
    assert meicore.load(tmp_path / "resumed").model.version == meicore.load(tmp_path / "unbroken").model.version
    with pytest.raises(MeiError, match="other data or settings"):
        recipe.train(corpora, BASE, tmp_path / "resumed", recipe.Epochs(heads=1), None, no_progress)


@pytest.mark.parametrize("missing", ["fantasycoref/dev.conll", "litbank/tsv/quay.ann", "tale.txt"])
def test_missing_data_is_named_before_any_training(data, missing):
    (data / missing).unlink()
    with pytest.raises(MeiError, match=missing.rpartition("/")[2]):
        read_corpora(data, data / "labels")
