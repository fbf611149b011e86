"""The paper's two prompts: tag the head words, then widen each to its noun phrase."""

import re
from collections.abc import Iterator
from itertools import product

from rapidfuzz.distance import Indel

from meicore.llm.alignment import Copy, forms_of, take_marks
from meicore.llm.briefing import section
from meicore.llm.passages import Passage
from meicore.llm.script import Mark, Tag, any_number, as_pattern, is_word, split_tokens
from meicore.llm.tasks.examples import Example
from meicore.llm.tasks.task import CAST, MENTIONS, NOTES_FIRST, Answer, Question, Task, answer_from, tagged, untangle
from meicore.story import Span

_NUMBER = re.compile(r" ?#(\d{1,6})")
_PHRASE = re.compile(r"#? ?\{([^{}#]*)\}|[#{}]")
_MOST_BEFORE, _MOST_AFTER = 8, 24
"""Tokens on each side of its head that a constrained reply may take into a phrase."""
_LONGEST_PHRASE = 100
_LEAST_ALIKE = 0.6


class Heads(Task):
    stage = "Asking the LLM for head words"
    instructions = (
        f"You find every mention of chosen entities in a passage of a story. {MENTIONS} {CAST}\n{NOTES_FIRST} "
        "Then copy <passage> word for word between <tagged> and </tagged>. Straight after the head word of each "
        "mention of the cast, write # and the entity's number. Tag one word a mention: the main noun of a "
        "description, or the last word of a name."
    )
    copies = 1.2

    def ask(self, passage: Passage) -> Question:
        words = [token for token in self.script.tokens(passage.span) if is_word(self.script.text[token.start])]
        copy = tagged(self.script.show(passage.span, [Mark(word, "", "\1") for word in words]))
        pattern = as_pattern(copy, {"\1": f"(#{any_number(1, len(self.briefing.cast))})?"})
        text = self.briefing.before(passage) + section("passage", self.script.show(passage.span))
        return Question(text, self.notes_pattern() + pattern)

    def read(self, passage: Passage, reply: str) -> Answer:
        marked, notes = untangle(reply)
        text, marks = take_marks(marked, _NUMBER)
        copy = Copy(self.script, passage.span, text)
        labels = {at: int(mark[1]) for offset, mark in marks if (at := copy.word_before(offset)) is not None}
        capitals = {at for at in labels if self.script.text[copy.tokens[at].start].isupper()}
        # Models often tag each word of a name, which is still one mention.
        heads = [at for at in labels if not ({at, at + 1} <= capitals and labels[at + 1] == labels[at])]
        return Answer(self.in_cast(Tag(copy.tokens[at], labels[at]) for at in heads), notes)

    def demonstrate(self, example: Example) -> Iterator[tuple[Passage, str]]:
        passage = example.passage(given=False)
        marks = [Mark(example.heads[span], "", f"#{label}") for span, label in example.tags if label]
        yield passage, tagged(self.script.show(passage.span, marks), example.notes)


class Phrases(Task):
    """Each tag is a phrase, labelled with the offset of its head."""

    stage = "Asking the LLM for whole phrases"
    instructions = (
        "In <passage>, each word followed by # is the head of a noun phrase. Copy the passage word for word between "
        "<tagged> and </tagged>, and replace each # with that whole phrase in braces, exactly as the passage words "
        "it. Take in its determiner, titles, adjectives and any phrase or clause that narrows it down, but no "
        "closing 's."
    )
    copies = 1
    span_tokens = (1, 6)
    needs_overlap = False

    def ask(self, passage: Passage) -> Question:
        asked = self.script.show(passage.span, [Mark(head, "", "#") for head in passage.asked])
        tokens = self.script.tokens(passage.span)
        phrases = iter([self._choices(tokens, head) for head in passage.asked])
        pattern = re.sub("#", lambda _: rf"\{{{next(phrases)}\}}", as_pattern(tagged(asked)))
        return Question(section("passage", asked), pattern)

    def read(self, passage: Passage, reply: str) -> Answer:
        text, marks = take_marks(untangle(reply)[0], _PHRASE)
        copy = Copy(self.script, passage.span, text)
        phrases: dict[Span, Span] = {}
        for offset, mark in marks:
            at = copy.word_before(offset)
            if mark[1] and at is not None and copy.tokens[at] in passage.asked and (span := _find(copy, at, mark[1])):
                phrases[copy.tokens[at]] = span
        answer = answer_from(passage, {head: head.start for head in phrases}, {})
        return answer._replace(tags=[Tag(phrases[head], start) for head, start in answer.tags])

    def demonstrate(self, example: Example) -> Iterator[tuple[Passage, str]]:
        wide = {head: span for span, head in example.heads.items() if head != span}
        passage = example.passage(given=False)._replace(asked=tuple(sorted(wide)))
        marks = [Mark(head, "", f"{{{self.script.wording(span)}}}") for head, span in wide.items()]
        yield passage, tagged(self.script.show(passage.span, marks))

    def _choices(self, tokens: list[Span], head: Span) -> str:
        """A pattern for any run of the passage's words that holds the head."""
        starts = [token.start for token in tokens if token.start < head.start][-_MOST_BEFORE:]
        ends = [token.end for token in tokens if token.end > head.end][:_MOST_AFTER]
        whole, text = self.script.wording(head), self.script.text
        before = [self.script.wording(Span(start, head.end)).removesuffix(whole) for start in starts]
        after = [
            self.script.wording(Span(head.start, end)).removeprefix(whole) for end in ends if text[end - 1].isalnum()
        ]
        left, right = ("|".join(map(as_pattern, ["", *side])) for side in (before, after))
        return f"({left}){as_pattern(whole)}({right})"


def _find(copy: Copy, head: int, phrase: str) -> Span | None:
    """The run of the story's tokens around the head that is worded most like the phrase."""
    wanted = forms_of(phrase, split_tokens(phrase))[:_LONGEST_PHRASE]
    if wanted[-2:] == ["'", "s"]:
        del wanted[-2:]
    runs = [
        (first, first + size)
        for first, size in product(range(max(0, head - len(wanted)), head + 1), range(len(wanted) - 1, len(wanted) + 2))
        if head < first + size <= len(copy.forms)
    ]
    likeness = {run: Indel.normalized_similarity(" ".join(wanted), " ".join(copy.forms[slice(*run)])) for run in runs}
    if not runs or max(likeness.values()) < _LEAST_ALIKE:
        return None
    first, stop = max(likeness, key=likeness.__getitem__)
    return Span(copy.tokens[first].start, copy.tokens[stop - 1].end)
