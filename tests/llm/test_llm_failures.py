"""Servers and models that go wrong."""

import re
import socket
import threading
from itertools import count

import pytest

import meicore
from meicore import MeiError
from meicore.llm.briefing import Briefing
from meicore.llm.chat import prompt_tokens
from meicore.llm.passages import Passage
from meicore.llm.script import Script
from meicore.llm.tasks.choice import Choice
from tests.llm.scripted import GoldModel, Raw, completion, error, part
from tests.llm.tales import CAST, long_tale

TALE = long_tale(16)
GOLD = GoldModel(TALE)
WANTED = [(m.span, m.entity) for m in TALE.mentions if m.entity in CAST]
LONG = long_tale(200)


def found(result):
    return [(mention.span, mention.entity) for mention in result.mentions]


def at_first(times, bad):
    calls = count()
    return lambda body: bad(body) if next(calls) < times else GOLD(body)


def when_long(bad):
    return lambda body: bad(body) if len(part(body, "passage")) > 500 else GOLD(body)


@pytest.mark.parametrize(
    ("times", "bad"),
    [
        pytest.param(1, lambda _: "I am sorry, but I cannot help with that.", id="refusal in words"),
        pytest.param(1, lambda _: completion(None, refusal="No."), id="refusal"),
        pytest.param(1, lambda _: completion("", "content_filter"), id="filter"),
        pytest.param(1, lambda body: GOLD(body).replace("(#2)", "(#77)"), id="unknown entity"),
        pytest.param(1, lambda body: GOLD(body)[:-300], id="silently unfinished"),
        pytest.param(4, lambda _: error(429, "Slow down"), id="rate limit"),
        pytest.param(4, lambda _: error(503, "Loading"), id="server error"),
        pytest.param(1, lambda _: Raw(200, {"error": "busy"}), id="no completion"),
    ],
)
def test_a_bad_reply_is_retried(scripted, times, bad):
    tagger, server = scripted(at_first(times, bad))
    result = tagger.tag(TALE.story, CAST)
    assert (found(result), result.untagged) == (WANTED, ())
    assert len(server.requests) == times + 1


@pytest.mark.parametrize(
    "bad",
    [
        pytest.param(lambda body: completion(GOLD(body)[:200], "length"), id="cut off"),
        pytest.param(lambda _: error(400, "the request exceeds the available context size"), id="overflow"),
        pytest.param(lambda _: error(500, "exceed_context_size_error"), id="overflow, early llama.cpp"),
        pytest.param(
            lambda body: completion(
                part(body, "passage"), usage={"prompt_tokens": prompt_tokens(body["messages"]) // 2}
            ),
            id="silently truncated prompt",
        ),
    ],
)
def test_too_much_text_is_split(scripted, bad):
    result = scripted(when_long(bad))[0].tag(TALE.story, CAST)
    assert (found(result), result.untagged) == (WANTED, ())


def test_a_time_out_is_split(scripted, monkeypatch):
    monkeypatch.setenv("MEI_LLM_TIMEOUT", "0.5")
    released = threading.Event()
    tagger, _ = scripted(lambda body: str(released.wait()) if len(part(body, "passage")) > 1000 else GOLD(body))
    result = tagger.tag(TALE.story, CAST)
    released.set()
    assert (found(result), result.untagged) == (WANTED, ())


def test_chatter_and_thoughts_around_a_reply_are_ignored(scripted):
    tagger, _ = scripted(lambda body: f"<think><tagged>[Hm](#9)</think>Sure!\n```\n{GOLD(body)}\n```\nAnything else?")
    assert found(tagger.tag(TALE.story, CAST)) == WANTED


def test_only_the_choices_that_were_not_answered_are_asked_again(scripted):
    tagger, server = scripted(at_first(1, lambda body: re.sub(r'\d"}', '99"}', GOLD(body))), "choice")
    reading = tagger.model.read(TALE.story, spans=[mention.span for mention in TALE.mentions])
    assert found(tagger.model.link(reading, [*map(meicore.Entity, CAST)])) == WANTED
    assert [part(body, "passage").count("](") for body in server.requests] == [len(TALE.mentions), 1]


def test_what_still_fails_is_untagged_and_is_all_that_a_second_run_asks(scripted, caplog):
    tagger, server = scripted(
        lambda body: completion("", refusal="No") if " 7" in part(body, "passage") else GOLD(body)
    )
    result = tagger.tag(TALE.story, CAST)

    assert "because the model refused" in caplog.text
    assert all(" 7" in TALE.text[start:end] for start, end in result.untagged)
    assert found(result) == [tag for tag in WANTED if not any(gap.overlaps(tag[0]) for gap in result.untagged)]
    assert 0 < len(result.mentions) < len(WANTED)

    server.script, server.requests = GOLD, []
    assert found(tagger.tag(TALE.story, CAST)) == WANTED
    assert all(" 7" in part(body, "passage") for body in server.requests)


@pytest.mark.parametrize(("bad", "most"), [(lambda _: error(429, "No quota"), 40), (lambda _: "No.", 110)])
def test_a_hopeless_run_gives_up_early(scripted, bad, most):
    tagger, server = scripted(bad)
    story = long_tale(1500).story
    result = tagger.tag(story, CAST)
    assert (result.mentions, result.untagged) == ((), ((0, len(story.text)),))
    assert len(server.requests) <= most


def test_a_stopped_run_resumes_without_paying_twice(scripted, monkeypatch):
    monkeypatch.setenv("MEI_LLM_CONTEXT", "2500")
    tagger, server = scripted(GoldModel(LONG))

    def stop_after_two_waves(stage, done, total):
        if done >= 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        tagger.tag(LONG.story, CAST, progress=stop_after_two_waves)
    for thread in threading.enumerate():
        if thread.name.startswith("llm_"):
            thread.join()
    paid = len(server.requests)
    result = tagger.tag(LONG.story, CAST)

    passages = [part(body, "passage") for body in server.requests]
    assert 3 <= paid == tagger.model.usage.reused < len(passages) == len(set(passages))
    assert len(result.mentions) == sum(mention.entity in CAST for mention in LONG.mentions)


def test_requests_run_at_once(scripted):
    gold, calls, pair = GoldModel(LONG), count(), threading.Barrier(2, timeout=30)

    def wait_for_each_other(body):
        if next(calls) in (1, 2):
            pair.wait()
        return gold(body)

    assert not scripted(wait_for_each_other)[0].tag(LONG.story, CAST).untagged
    assert not pair.broken


def test_options_that_a_server_rejects_are_dropped(scripted):
    def like_a_reasoning_model(body):
        for option, message in {
            "max_tokens": "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.",
            "temperature": "Unsupported value: 'temperature' does not support 0.",
            "reasoning_effort": "Unsupported value: 'reasoning_effort' does not support 'none'.",
            "response_format": "Invalid parameter: 'response_format'.",
        }.items():
            if option in body:
                return error(400, message)
        return GOLD(body)

    tagger, server = scripted(like_a_reasoning_model, "choice")
    assert not tagger.tag(TALE.story, CAST).untagged
    assert server.requests[0]["response_format"]["json_schema"]["strict"]
    assert server.requests[-1]["max_completion_tokens"] > server.requests[0]["max_tokens"]


def test_a_server_that_is_not_there_and_an_unknown_model_are_explained(scripted):
    with pytest.raises(MeiError, match=r"model's name.*no such model"):
        scripted(lambda _: error(404, "no such model"))[0].tag(TALE.story, CAST)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(MeiError, match="No server answers"):
            meicore.load("llm:any", base_url=url, strategy="single").tag(TALE.story, CAST)


def test_a_cast_too_large_for_the_context_is_refused_before_anything_is_sent(scripted):
    tagger, server = scripted(GOLD)
    with pytest.raises(MeiError, match="no room for the story"):
        tagger.tag(TALE.story, [f"the person of that number {number}, who lives far away" for number in range(200)])
    assert not server.requests


@pytest.mark.parametrize(("answers", "asked_again"), [("a1 d2", 0), ("a1 bx d2", 2), ("a1", 3), ("a: 1, d=2", 0)])
def test_a_skipped_choice_is_nobody_unless_the_reply_is_garbled_or_unfinished(answers, asked_again):
    spans = tuple(meicore.Span(at, at + 1) for at in range(0, 8, 2))
    task = Choice(Briefing(Script(meicore.Story("w x y z")), [meicore.Entity("w"), meicore.Entity("z")]))
    answer = task.read(Passage(meicore.Span(0, 7), 0, spans), f'{{"answers": "{answers}"}}')
    assert len(answer.left) == asked_again
    assert all(label == 0 for span, label in answer.tags if span in spans[1:3])


def test_choices_that_were_left_unanswered_are_asked_afresh_by_a_second_run(scripted):
    tagger, server = scripted(lambda _: '{"answers": "a1"}', "choice")
    reading = tagger.model.read(TALE.story, spans=[mention.span for mention in TALE.mentions])
    cast = [*map(meicore.Entity, CAST)]
    assert tagger.model.link(reading, cast).untagged
    server.script = GOLD
    assert not tagger.model.link(reading, cast).untagged


def test_a_host_that_is_not_this_computer_is_named_once(scripted, monkeypatch, caplog):
    monkeypatch.setattr("meicore.llm.model.outside_host", lambda _: "llm.example")
    tagger, _ = scripted(GOLD)
    with caplog.at_level("INFO", "meicore.llm"):
        for _ in range(2):
            tagger.tag(TALE.story, CAST)
    assert caplog.text.count("sent to llm.example") == 1
