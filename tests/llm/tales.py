"""Stories with full coreference, written in a short notation: `[her|Ada]`."""

import random
import re

from meicore.story import Annotation, Entity, Mention, Span, Status, Story

CAST = ("Ada Marsh", "Tobias", "the ferryman", "Mrs. Oake")
_PEOPLE = {
    "Ada Marsh": (["Ada Marsh", "Ada", "the girl from the mill"], "she her her"),
    "Tobias": (["Tobias", "the young clerk"], "he him his"),
    "the ferryman": (["the ferryman", "the old sailor who kept the crossing"], "he him his"),
    "Mrs. Oake": (["Mrs. Oake", "the widow"], "she her her"),
    "Dr. Finch": (["Dr. Finch", "the doctor"], "he him his"),
    "the twins": (["the twins"], "they them their"),
}
_SENTENCES = (
    "On day {n}, {A} carried {k} baskets up the hill, and {a} did not once put them down.",
    "“Have [you|{b}] counted the {k} sacks?” {A} asked {B} at step {n}. “[I|{a_id}] cannot.”",
    "Nobody told {A} that [{a_s} cousin|cousin {n}] had paid {k} shillings\r\nfor lot {n}.",
    "Rain fell for {k} hours; {A}’s coat, number {n}, was soaked, so {B} lent {a_o} a dry one.",
    "{A} wrote page {n} (see [note] #{k}, a <draft>), and showed {B} what {a} had _really_ meant.",
)


def annotated(marked, title="Tale"):
    text, mentions, opened, position = "", [], [], 0
    for mark in re.finditer(r"\[(?!note)|\|([^\]]*)\]", marked):
        text, position = text + marked[position : mark.start()], mark.end()
        if mark[0] == "[":
            opened.append(len(text))
        else:
            start = opened.pop()
            mentions.append(Mention(start, len(text), text[start:], mark[1], status=Status.CHECKED))
    text += marked[position:]
    mentions.sort(key=lambda mention: (mention.start, -mention.end))
    entities = tuple(map(Entity, dict.fromkeys(mention.entity for mention in mentions)))
    return Annotation(Story(text, title), entities, tuple(mentions), reviewed=(Span(0, len(text)),))


def long_tale(sentences, seed=0):
    """Names, descriptions, pronouns and nested mentions, among characters that could pass for marks."""
    chance, written = random.Random(seed), []
    for number in range(sentences):
        one, other = chance.sample(list(_PEOPLE), 2)
        subject, object_, possessive = (f"[{form}|{one}]" for form in _PEOPLE[one][1].split())
        first, second = (f"[{chance.choice(_PEOPLE[who][0])}|{who}]" for who in (one, other))
        fields = {"A": first, "B": second, "a": subject, "a_o": object_, "a_s": possessive, "a_id": one, "b": other}
        written.append(chance.choice(_SENTENCES).format(n=number, k=chance.randrange(2, 90), **fields))
        written.append(chance.choice([" ", " ", "\r\n\r\n"]))
    return annotated("".join(written))
