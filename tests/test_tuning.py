"""`mei train` on the user's own gold."""

import json
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from toy_gold import chapter, gold_of
from typer.testing import CliRunner

import meicore
from meicore import MeiError
from meicore.cli import mei
from meicore.formats import json as our_json
from meicore.model import no_progress
from meicore.samples import samples
from meicore.story import Annotation, Entity, Mention, Role, Span, Status, Story, Voice
from meicore.training import loop
from meicore.training.gold import Reviewed, gold_examples
from meicore.training.holding_out import Scores, count_mentions, split_gold
from meicore.work import Work
from meicore.workspace import Workspace
from meicore.workspace.gold_sources import Source
from meicore.workspace.tuning import Outcome, Tuning


def train(*arguments):
    return CliRunner().invoke(mei, ["train", *map(str, arguments)], catch_exceptions=False)


def save(workspace, gold, *names):
    desk = workspace.desk(workspace.add_story(gold.story))
    desk.add_entities(gold.entities)
    desk.show(Annotation(desk.story, desk.sheet().cast, (), model="meira-h", model_version="1"))
    for entity in desk.sheet().cast:
        desk.assign([mention.span for mention in gold.mentions if mention.entity == entity.name], entity.id)
    desk.review(None, desk.sheet())
    for name in names:
        desk.save_gold(name)


@pytest.fixture
def library(mei_home):
    mei_home.mkdir()
    with closing(Workspace(mei_home)) as workspace:
        for number, title in enumerate(("Quay", "Mill", "Ferry")):
            save(workspace, gold_of(chapter(number), title), "first", *["second"] * (title == "Quay"))
        save(workspace, gold_of(chapter(3), "Unsaved"))
        workspace.open_sample(samples()[0])
    return mei_home


def test_mei_train_learns_from_the_library_and_leaves_a_model_with_its_record(library, tagger):
    result = train("--fast", "--epochs", "10")

    assert result.exit_code == 0
    assert result.stderr.index("will take about") < result.stderr.index("%")
    folder = library / "models" / "tuned-1"
    record, tuned = json.loads((folder / "tuning.json").read_text("utf-8")), meicore.load(folder).model
    assert [(gold["story"], gold["version"]) for gold in record["gold"]] == [
        ("Quay", "second"),
        ("Mill", "first"),
        ("Ferry", "first"),
    ]
    assert (record["base"]["version"], record["version"]) == (tagger.model.version, tuned.version)
    assert record["after"]["macro_f1"] > record["before"]["macro_f1"] + 5
    assert all(f"{record[when]['micro_f1']:.1f}" in result.stdout for when in ("before", "after"))
    assert "is better than meira-h-fast" in result.stdout
    stories = {title: gold_of(chapter(number), title).story for number, title in enumerate(("Quay", "Mill", "Ferry"))}
    assert [title for title, story in stories.items() if tuned.was_trained_on(story)] == record["trained_on"]["parts"]
    assert len(record["held_out"]["parts"]) == 1
    assert not [path for path in (library / "training").iterdir() if path.is_dir()]
    assert "never overwritten" in train("--fast", "--name", "tuned-1").stderr


def test_stories_versions_and_files_can_be_chosen(library, tmp_path):
    (tmp_path / "sent.json").write_text(our_json.dumps(gold_of(chapter(4), "Sent")), encoding="utf-8")
    plan = train(
        "--fast",
        "--estimate",
        "--story",
        "quay",
        "--story",
        "Mill",
        "--gold",
        "first",
        "--file",
        tmp_path / "sent.json",
    ).stderr

    assert [line.partition(":")[0] for line in plan.splitlines()[:3]] == [
        "“Sent”, sent.json",
        "“Quay”, gold “first”",
        "“Mill”, gold “first”",
    ]
    assert "Ferry" not in plan
    assert not (library / "models").exists()


def test_what_cannot_be_trained_is_refused_with_the_reason(library, tmp_path):
    (tmp_path / "plain.txt").write_text("Ada ran.", encoding="utf-8")
    for arguments, reason in [
        (["--story", "Quay"], "too little gold"),
        (["--story", "Unsaved"], "has no saved gold"),
        (["--story", "Mill", "--gold", "second"], "Choose from “first”"),
        (["--gold", "third"], "no gold called “third”"),
        (["--file", tmp_path / "plain.txt"], "no checked mention"),
        (["--name", "../elsewhere"], "cannot name a model"),
        (["--name", "meira-h"], "a shipped model"),
        (["--model", tmp_path], "does not hold a model"),
        (["--distil", "5"], "need DATA"),
        ([tmp_path / "plain.txt"], "give --file"),
    ]:
        result = train(*arguments)
        assert (result.exit_code, reason in result.stderr) == (1, True), result.stderr


def test_an_empty_library_says_how_to_get_gold():
    assert "no saved gold" in train().stderr


def with_unreviewed(gold, tail, who):
    """More text, with suggestions, decisions and a speaker in it, and an entity that nobody reviewed."""
    start, story = len(gold.text), Story(gold.text + tail, gold.story.title)
    extra = [
        Mention(start + 2, start + 5, story.text[start + 2 : start + 5], who),
        Mention(start + 6, start + 9, story.text[start + 6 : start + 9], who, status=Status.CHECKED),
        Mention(0, len(who), story.text[: len(who)], "Cook", status=Status.CHECKED),
    ]
    voices = (Voice(Span(0, start), Role.SPEAKER, who), Voice(Span(0, start), Role.SPEAKER, "Cook", Status.CHECKED))
    entities, mentions = (Entity("Cook"), *gold.entities), (*gold.mentions, *extra)
    return Work(Annotation(story, entities, mentions, gold.reviewed, voices=voices), reviews={"Cook": ()})


def test_neither_unreviewed_work_nor_a_stop_changes_the_weights(mei_home, tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    golds, steps = [gold_of(chapter(number)) for number in range(3)], []

    def run(output, works, progress=no_progress):
        Tuning([Source(work) for work in works], None, output, fast=True, epochs=1, encoder=None).run(
            mei_home, progress
        )
        return meicore.load(output).model.version

    def stop_once(stage, done, total):
        steps.extend([done] * (stage == "Training"))
        if stage == "Training" and steps == [0, 1]:
            raise KeyboardInterrupt

    (tmp_path / "first").mkdir()
    monkeypatch.chdir(tmp_path / "first")
    first = run(Path(), [with_unreviewed(gold, "\n\nShe ran to the mill.", "Ada") for gold in golds])
    others = [with_unreviewed(gold, "\n\nTom met her, and he laughed.", "Tobias") for gold in golds]
    with pytest.raises(KeyboardInterrupt):
        run(tmp_path / "second", others, stop_once)
    assert not (tmp_path / "second").exists()

    assert run(tmp_path / "second", others, stop_once) == first != meicore.load("meira-h", fast=True).model.version
    assert steps == [0, 1, 1, 2]


def reviewed(*marked):
    return [Reviewed.of(Work(gold_of(text, f"Book {number}"))) for number, text in enumerate(marked)]


def test_one_story_gives_whole_chapters_to_hold_out():
    [gold] = reviewed("\n\n".join(f"CHAPTER {number + 1}\n\n{chapter(number)}" for number in range(5)))
    training, [held_out] = split_gold([gold])

    assert held_out.story.title.startswith("Book 0, CHAPTER")
    assert sorted(part.story.text for part in (*training, held_out)) == [
        f"CHAPTER {text}" for text in gold.story.text.split("CHAPTER ")[1:]
    ]
    assert count_mentions([*training, held_out]) == len(gold.mentions)


def test_text_that_the_model_knows_or_will_learn_is_never_held_out():
    golds = reviewed(chapter(0, 30), f"Another edition.\n\n{chapter(0, 30)}", chapter(1, 30))
    assert [part.story.title for part in split_gold(golds).held_out] == ["Book 2"]
    with pytest.raises(MeiError, match="None of the gold can be held out"):
        split_gold(golds, was_trained_on=lambda story: story.text == golds[2].text)


def test_one_story_without_chapters_is_refused():
    with pytest.raises(MeiError, match="Review another story or chapter"):
        split_gold(reviewed(chapter(0, 30)))


LONG = gold_of(chapter(0, 90))


@given(st.lists(st.tuples(*[st.integers(0, len(LONG.text))] * 2).map(sorted), min_size=1, max_size=3))
def test_examples_hold_reviewed_text_and_its_mentions_alone(edges):
    gold = Reviewed.of(Work(replace(LONG, reviewed=tuple(Span(a, b) for a, b in edges if a < b))))
    examples = gold_examples([gold])

    assert all(example.text in gold.text and len(example.text.split()) < 1_500 for example in examples)
    kept = [example.text[a:b] for example in examples for cluster in example.clusters for a, b in cluster]
    assert sorted(kept) == sorted(mention.text for mention in gold.mentions)


@pytest.mark.parametrize(("after", "better"), [((80.5, 81), True), ((80.2, 80.2), False), ((85, 79), False)])
def test_only_a_rise_in_both_scores_is_better(after, better):
    assert Outcome(Scores(80, 80), Scores(*after)).is_better == better
