from pathlib import Path

import pytest
import torch
from typer.testing import CliRunner

from meicore import Entity, MeiError, Span, Story
from meicore.cli import mei
from meicore.meira import encoder, reader, timing
from meicore.meira.familiar import fingerprint, is_familiar
from meicore.meira.model import Meira, Reader
from meicore.meira.weights import load_weights, shipped_weights
from meicore.samples import samples

SAMPLE = max(samples(), key=lambda sample: len(sample.text))
STORY = Story(SAMPLE.text[:5500])
CAST = [Entity(entity.name) for entity in SAMPLE.entities]


def model_on(device, dtype):
    own = Reader(load_weights(shipped_weights(fast=True)), None)
    own.device, own.dtype = torch.device(device), dtype
    return Meira("meira-h", own, hybrid=True)


def tags(model, reading):
    return {(mention.span, mention.entity) for mention in model.link(reading, CAST).mentions}


def overlap(ours, theirs):
    return 2 * len(ours & theirs) / (len(ours) + len(theirs))


def stop_after(windows):
    def progress(stage, done, total):
        reports.append(done)
        if len(reports) > windows:
            raise KeyboardInterrupt

    reports = []
    return progress


@pytest.fixture(scope="module")
def whole(tagger):
    return tagger.model.read(STORY)


@pytest.fixture(scope="module")
def exact():
    model = model_on("cpu", torch.float32)
    return model, tags(model, model.read(STORY))


def test_a_stopped_reading_can_be_linked_and_resumes_to_the_same_end(tagger, whole, tmp_path, monkeypatch):
    monkeypatch.setattr(reader, "SECONDS_BETWEEN_SAVES", -1)
    model, reports = tagger.model, []
    assert model.recall(STORY, tmp_path) is None
    with pytest.raises(KeyboardInterrupt):
        model.read(STORY, stop_after(2), folder=tmp_path)

    opening = model.recall(STORY, tmp_path)
    assert 0 < model.link(opening, CAST, within=Span(0, opening.read_to)).mentions[-1].end <= opening.read_to < 5000

    resumed = model.read(STORY, lambda stage, done, total: reports.append(done), folder=tmp_path)
    assert reports[0] > 500
    assert model.link(resumed, CAST) == model.link(whole, CAST) == model.link(model.recall(STORY, tmp_path), CAST)
    assert model.read(STORY, stop_after(0), folder=tmp_path).read_to == len(STORY.text)
    assert len(list(tmp_path.iterdir())) == 1


def test_a_damaged_or_unwritable_cache_only_costs_time(tagger, tmp_path):
    story, cast = Story("Ada ran. She fell."), [Entity("Ada")]
    expected = tagger.model.link(tagger.model.read(story, folder=tmp_path), cast)
    [kept] = tmp_path.iterdir()
    kept.write_bytes(b"cut off")

    assert tagger.model.link(tagger.model.read(story, folder=tmp_path), cast) == expected
    assert tagger.model.link(tagger.model.read(story, folder=Path(kept, "inside-a-file")), cast) == expected


def test_given_spans_take_the_place_of_the_proposed_ones(tagger):
    reading = tagger.model.read(Story("Ada ran. She lost her hat."), spans=[Span(0, 3), Span(18, 21)])
    assert [mention.text for mention in tagger.model.link(reading, [Entity("Ada")]).mentions] == ["Ada", "her"]


def test_this_machines_fast_path_agrees_with_full_precision(tagger, whole, exact):
    assert overlap(tags(tagger.model, whole), exact[1]) > 0.95


def test_batches_shrink_when_memory_runs_out_and_give_the_same_tags(exact, monkeypatch):
    """A GPU's way of working, run on the CPU."""
    (model, expected), together, sizes, room = exact, encoder.Encoder._encode_together, [], 2

    def in_little_memory(self, windows):
        sizes.append(len(windows))
        if len(windows) > room:
            raise torch.OutOfMemoryError
        return together(self, windows)

    monkeypatch.setitem(encoder.WINDOWS_A_BATCH, "cpu", 4)
    monkeypatch.setattr(encoder.Encoder, "_encode_together", in_little_memory)
    assert overlap(tags(model, model.read(STORY)), expected) > 0.99
    assert sizes == [4, 2, 2]
    room = 0
    with pytest.raises(MeiError, match="too little free memory"):
        model.read(STORY)


@pytest.mark.skipif(not torch.accelerator.is_available(), reason="needs CUDA or MPS")
def test_a_gpu_is_used_and_agrees_with_the_cpu(tagger, whole, exact):
    assert tagger.model.device != "cpu"
    assert overlap(tags(tagger.model, whole), exact[1]) > 0.97


def test_training_text_is_recognised_in_another_edition(tagger):
    seen = fingerprint([STORY.text])
    assert is_familiar("A preface.\r\n" + STORY.text[1000:].upper().replace(" ", "\r\n"), seen)
    assert not is_familiar(SAMPLE.text[5500:], seen)
    assert not tagger.model.was_trained_on(SAMPLE.story)


def test_mei_benchmark_times_both_sizes_beside_longformer(tmp_path, monkeypatch):
    monkeypatch.setattr(timing, "_SEGMENT", 512)
    monkeypatch.setitem(timing._LONGFORMER_LARGE, "num_hidden_layers", 1)
    (tmp_path / "story.txt").write_text(STORY.text, encoding="utf-8")
    result = CliRunner().invoke(mei, ["benchmark", str(tmp_path / "story.txt"), "--words", "200"])

    rows = [line.split("|") for line in result.stdout.splitlines()[-3:]]
    assert [row[1].split(",")[0].strip() for row in rows] == ["Longformer-large", "Accurate", "Fast"]
    assert all(float(row[3]) >= 0 for row in rows)
    assert 200 < int(result.stdout.split()[0]) < 320
