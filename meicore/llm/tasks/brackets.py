"""The paper's prompts that label whole mentions: the single prompt, and the linking of mentions that are given."""

from collections.abc import Iterator

from meicore.formats.naming import without_possessive
from meicore.llm.briefing import section
from meicore.llm.passages import Passage
from meicore.llm.script import Mark, Tag, any_number, as_pattern, is_word
from meicore.llm.tasks.examples import Example
from meicore.llm.tasks.task import (
    CAST,
    MENTIONS,
    NOTES_FIRST,
    SPEECH,
    Answer,
    Question,
    Task,
    answer_from,
    tagged,
    untangle,
)
from meicore.story import Span


class Single(Task):
    stage = "Asking the LLM for mentions"
    instructions = (
        f"You find every mention of chosen entities in a passage of a story. {MENTIONS} {CAST}\n{NOTES_FIRST} "
        "Then copy <passage> word for word between <tagged> and </tagged>, and write each mention of the cast as "
        "[mention](#number). Leave everyone else unmarked."
    )
    copies = 1.4

    def ask(self, passage: Passage) -> Question:
        words = [token for token in self.script.tokens(passage.span) if is_word(self.script.text[token.start])]
        copy = tagged(self.script.show(passage.span, [Mark(word, "\1", "\2") for word in words]))
        holes = {"\1": r"\[{0,2}", "\2": rf"(\]\(#{any_number(1, len(self.briefing.cast))}\)){{0,2}}"}
        text = self.briefing.before(passage) + section("passage", self.script.show(passage.span))
        return Question(text, self.notes_pattern() + as_pattern(copy, holes))

    def read(self, passage: Passage, reply: str) -> Answer:
        marked, notes = untangle(reply)
        _, tags = self.read_brackets(passage, marked)
        return Answer(self.in_cast(Tag(self._trimmed(span), label) for span, label in tags), notes)

    def demonstrate(self, example: Example) -> Iterator[tuple[Passage, str]]:
        passage = example.passage(given=False)
        marks = labelled([tag for tag in example.tags if tag.label])
        yield passage, tagged(self.script.show(passage.span, marks), example.notes)

    def _trimmed(self, span: Span) -> Span:
        return Span(span.start, span.start + len(without_possessive(self.script.text[span.start : span.end])))


class Linking(Task):
    stage = "Asking the LLM to link mentions"
    instructions = (
        f"You say whom each marked mention in a passage of a story refers to. {SPEECH} {CAST}\n"
        f"{NOTES_FIRST} Then copy <passage> word for word between <tagged> and "
        "</tagged>, and complete each [mention](#) with the entity's number, or with 0 for anything outside the cast."
    )
    copies = 1
    span_tokens = (4, 5)

    def ask(self, passage: Passage) -> Question:
        asked = self.script.show(passage.span, blanks(passage))
        pattern = fill_blanks(asked, any_number(0, len(self.briefing.cast)))
        return Question(self.briefing.before(passage) + section("passage", asked), self.notes_pattern() + pattern)

    def read(self, passage: Passage, reply: str) -> Answer:
        marked, notes = untangle(reply)
        return answer_from(passage, self.read_labels(passage, marked), notes, len(self.briefing.cast))

    def demonstrate(self, example: Example) -> Iterator[tuple[Passage, str]]:
        passage = example.passage(given=True)
        yield passage, tagged(self.script.show(passage.span, labelled(example.tags)), example.notes)


def labelled(tags: list[Tag]) -> list[Mark]:
    return [Mark(span, "[", f"](#{label})") for span, label in tags]


def blanks(passage: Passage) -> list[Mark]:
    return [Mark(span, "[", "](#)") for span in passage.asked]


def fill_blanks(asked: str, label: str) -> str:
    """A pattern that forces the text, so that the model decodes only a label, mention by mention."""
    return as_pattern(tagged(asked)).replace("#", f"#{label}")
