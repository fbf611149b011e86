"""Le and Ritter's mention-detection template: list the names, pronouns and other noun phrases."""

import re
from collections.abc import Iterator

from meicore.formats.naming import without_possessive
from meicore.llm.alignment import forms_of
from meicore.llm.briefing import section
from meicore.llm.chat import BadReplyError, Fault
from meicore.llm.passages import Passage
from meicore.llm.script import Tag, split_tokens
from meicore.llm.tasks.examples import Example
from meicore.llm.tasks.task import MENTIONS, Answer, Question, Task
from meicore.story import Span
from meicore.text.pronouns import pronoun_of

NAME, PRONOUN, PHRASE = range(3)
_HEADINGS = ("Names", "Pronouns", "Phrases")
_HEADING = re.compile(rf"^\W*({'|'.join(_HEADINGS)})\W*?:\**", re.MULTILINE | re.IGNORECASE)
_ITEM = r"[^|\n<>]{1,60}"
_WORDS_AN_ITEM = 8


class Detection(Task):
    """Each tag is labelled with its kind."""

    stage = "Asking the LLM to list mentions"
    instructions = (
        f"You list the mentions of people, groups, places and notable things in <passage>. {MENTIONS}\n"
        "Reply with three lines that begin `Names:`, `Pronouns:` and `Phrases:`. List each wording once, exactly as "
        "the passage has it, with ` | ` between them."
    )
    copies = 0.5
    needs_overlap = False

    def ask(self, passage: Passage) -> Question:
        # The limit keeps a model that repeats itself from running on.
        most = len(self.script.tokens(passage.span)) // _WORDS_AN_ITEM + 1
        pattern = r"\n".join(rf"{heading}:( {_ITEM}(\| {_ITEM}){{0,{most}}})?" for heading in _HEADINGS)
        return Question(section("passage", self.script.show(passage.span)), pattern)

    def read(self, passage: Passage, reply: str) -> Answer:
        _, *parts = _HEADING.split(reply)
        lists = {
            _HEADINGS.index(heading.title()): items for heading, items in zip(parts[::2], parts[1::2], strict=True)
        }
        if len(lists) < len(_HEADINGS):
            raise BadReplyError(Fault.STRAYED)
        tokens = self.script.tokens(passage.span)
        return Answer([Tag(span, kind) for kind, items in lists.items() for span in self._find(tokens, items, kind)])

    def demonstrate(self, example: Example) -> Iterator[tuple[Passage, str]]:
        lists: list[dict[str, None]] = [{}, {}, {}]
        for span, head in example.heads.items():
            wording = self.script.wording(span)
            kind = PRONOUN if pronoun_of(wording) else NAME if self.script.text[head.start].isupper() else PHRASE
            lists[kind][wording.lower() if kind == PRONOUN and wording != "I" else wording] = None
        lines = (f"{heading}: {' | '.join(items)}".strip() for heading, items in zip(_HEADINGS, lists, strict=True))
        yield example.passage(given=False), "\n".join(lines)

    def _find(self, tokens: list[Span], items: str, kind: int) -> list[Span]:
        """Every place where a listed wording stands, unless it is only part of a longer one, as `Voss` may be."""
        forms, runs = forms_of(self.script.text, tokens), set()
        for item in re.split(r"[|\n]", items):
            wording = without_possessive(item.strip(" -*"))
            wanted = forms_of(wording, split_tokens(wording))
            starts = [at for at, form in enumerate(forms) if [form] == wanted[:1]]
            runs |= {Span(at, at + len(wanted)) for at in starts if forms[at : at + len(wanted)] == wanted}
        whole = [
            run
            for run in sorted(runs)
            if forms[run.end : run.end + 1] == ["'"]
            or not any(
                other != run and other.contains(run) and (kind == NAME or other.start == run.start) for other in runs
            )
        ]
        spans = [Span(tokens[start].start, tokens[end - 1].end) for start, end in whole]
        # The name Will is not the verb.
        return [span for span in spans if kind != NAME or not self._is_lowered(span, items)]

    def _is_lowered(self, span: Span, items: str) -> bool:
        wording = self.script.wording(span)
        return wording.islower() and wording not in items
