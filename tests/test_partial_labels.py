"""What partial labels teach, and what they leave as it was."""

from dataclasses import replace

import pytest
import torch
from toy_gold import gold_of

from meicore.meira.document import prepare
from meicore.meira.download import encoder_folder
from meicore.meira.nodes import SPEAKER, Nodes
from meicore.meira.weights import load_weights, shipped_weights
from meicore.model import no_progress
from meicore.story import Mention, Span, Status, Story
from meicore.training.corpora import Example, Marking
from meicore.training.gold import Reviewed, gold_examples
from meicore.training.soft_targets import soft_losses
from meicore.training.teacher import Teacher, merged_encoder
from meicore.work import Work

# Against all expectation, `She` is not Ada.
GOLD = gold_of(
    '[Ada|Ada] ran home. She fell. The old miller came, and he laughed. "Get up," said a boy. '
    "[Tom|Tom] helped [her|Ada] to the door. Then his dog barked."
)


@pytest.fixture(scope="module")
def weights():
    return load_weights(shipped_weights(fast=True))


@pytest.fixture(scope="module")
def encoder(weights):
    return merged_encoder(encoder_folder(weights.config.encoder, None, no_progress), weights.config, weights.network)


@pytest.fixture(scope="module")
def teacher(weights, tmp_path_factory):
    return Teacher([weights], None, tmp_path_factory.mktemp("targets"), no_progress)


@pytest.fixture
def teach(teacher, encoder):
    words = prepare(GOLD.story, encoder.tokenizer).words

    class Taught:
        def __init__(self, work=None):
            [example] = gold_examples([Reviewed.of(work)]) if work else [Example("", GOLD.text, Marking.SOME, [])]
            self.targets = teacher.targets(example)
            nodes = Nodes(*self.targets.nodes)
            self.names = [
                "<speaker>" if kind == SPEAKER else GOLD.text[slice(*words.characters(first, last))]
                for first, last, kind in zip(nodes.first, nodes.last, nodes.kind, strict=True)
            ]

        def pair(self, later, earlier, band="same"):
            row = self.names.index(later)
            return float(getattr(self.targets, band)[row, row - 1 - self.names.index(earlier)])

        def span(self, wording):
            first, last = words.covering(find(wording))
            return self.targets.spans[first, last - first].tolist()

    return Taught


def find(wording):
    return Span(GOLD.text.index(wording), GOLD.text.index(wording) + len(wording))


def decided(wording, entity, status=Status.CHECKED):
    return replace(GOLD, mentions=(*GOLD.mentions, Mention(*find(wording), wording, entity, status=status)))


def test_gold_settles_the_cast_and_leaves_everyone_else_as_the_model_had_them(teach):
    before, after = teach(), teach(Work(GOLD))

    assert before.pair("She", "Ada", "antecedents") > 0.5
    assert (after.pair("She", "Ada"), after.pair("She", "Ada", "antecedents")) == (0, 0)
    assert (after.pair("her", "Ada"), after.pair("her", "Ada", "antecedents")) == (1, 1)
    assert after.pair("Tom", "Ada") == after.pair("his", "Tom") == 0
    for later, earlier in [("he", "The old miller"), ("he", "She"), ("a boy", "he"), ("Tom", "<speaker>")]:
        assert after.pair(later, earlier) == before.pair(later, earlier)
    assert after.span("The old miller") == before.span("The old miller")
    assert max(after.span("The old miller")) > 0.5


def test_an_entity_is_ruled_out_only_where_it_was_reviewed(teach):
    reviews = {"Tom": (Span(0, find("Then").start),)}
    before, after = teach(), teach(Work(GOLD, reviews=reviews))
    assert after.pair("his", "Tom") == before.pair("his", "Tom") > 0
    assert after.pair("his", "Ada") == after.pair("Tom", "he") == 0

    ruled_out = teach(Work(decided("his", None), reviews=reviews, ruled_out={find("his"): frozenset({"Tom"})}))
    assert ruled_out.pair("his", "Tom") == 0


def test_a_rejected_or_resized_span_is_no_mention(teach):
    assert teach(Work(decided("a boy", "Tom", Status.REJECTED))).span("a boy") == [0, 0]
    assert teach(Work(decided("She", "Ada", Status.REJECTED))).span("She") == teach().span("She")

    resized = teach(Work(decided("old miller", "Tom")))
    assert (resized.span("The old miller"), max(resized.span("old miller"))) == ([0, 0], 1)
    assert "The old miller" not in resized.names


@pytest.mark.parametrize("text", [GOLD.text, "Alas."])
def test_a_model_has_nothing_to_learn_from_its_own_reading(weights, encoder, teacher, text):
    def gradient(example):
        document = prepare(Story(example.text), encoder.tokenizer)
        encoded = encoder.word_vectors(document.windows())
        weights.network.zero_grad()
        sum(soft_losses(weights.network, document, teacher.targets(example), encoded).values()).backward()
        return torch.nn.utils.get_total_norm([p.grad for p in weights.network.parameters() if p.grad is not None])

    [labelled] = gold_examples([Reviewed.of(Work(GOLD))])
    assert gradient(Example("", text, Marking.SOME, [])) < gradient(labelled) / 100
