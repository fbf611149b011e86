"""Our prompt: a multiple choice for each given mention, answered in two tokens at most and with no copy of the text."""

import json
import re
from collections.abc import Iterator
from string import ascii_lowercase

from meicore.llm.briefing import LONGEST_NOTE, section
from meicore.llm.passages import Passage, later
from meicore.llm.script import Mark, any_number
from meicore.llm.tasks.examples import Example
from meicore.llm.tasks.task import CAST, NOTE_TOKENS, SPEECH, Answer, Question, Task, answer_from
from meicore.story import Span

# A space and a letter are one token, and so is a pair that begins many words. A rare pair or a number takes more.
_PAIRS = (
    "ab ac ad ag al ap ar ba bi bl bo br ca ce ch cl co cr de di dr du el em en es "
    "ex fa fe fi fl fo fr ge gl gr ha ho im la le li lo ma mi mo ne pa pe pl po pr"
)
_KEYS = [*ascii_lowercase, *_PAIRS.split()]
_CHOICE = re.compile(r"\b([a-z]{1,2})\W{0,5}?(\d{1,6})\b|\w+")
_NOTE = re.compile(r'"(\d{1,6})" ?: ?"([^"]*)"')
_NOTE_PATTERN = rf'[^"\\\x00-\x1f]{{0,{LONGEST_NOTE}}}'
_MOST_NEW_NOTES = 4


class Choice(Task):
    stage = "Asking the LLM who is who"
    instructions = (
        f"You say whom each marked mention in a passage of a story refers to. {SPEECH} {CAST} So is <later>.\n"
        "Each mention in <passage> is written [mention](key). Reply with "
        "one JSON object. If <notes> asks you to describe some entities, first give a dozen words at most under each "
        "one's number. Then under \"answers\" go through the keys in order, and join each to its entity's "
        "number. Skip the keys of anything outside the cast, but always end with the last key, joined to 0 if need be."
    )
    span_tokens = (4.5, 1.5)
    most_asked = len(_KEYS)

    def ask(self, passage: Passage) -> Question:
        marks = [Mark(span, "[", f"]({key})") for key, span in zip(_KEYS, passage.asked, strict=False)]
        new = self._newcomers(passage)
        text = (
            self.briefing.before(passage, f"Describe {', '.join(f'#{number}' for number in new)}." if new else "")
            + section("passage", self.script.show(passage.span, marks))
            + section("later", self.script.show(later(self.script.text, passage)))
        )
        size, (*keys, last) = len(self.briefing.cast), _KEYS[: len(marks)]
        choices = "".join(f"({key}{any_number(1, size)} )?" for key in keys) + last + any_number(0, size)
        # One string for all the answers: a field for each would take three times the tokens.
        fields = {**{str(number): _NOTE_PATTERN for number in new}, "answers": choices}
        schema = {
            "type": "object",
            "properties": {name: {"type": "string", "pattern": f"^{pattern}$"} for name, pattern in fields.items()},
            "required": list(fields),
            "additionalProperties": False,
        }
        return Question(text, r"\{" + ",".join(f'"{name}":"{p}"' for name, p in fields.items()) + r"\}", schema)

    def read(self, passage: Passage, reply: str) -> Answer:
        """Each answer carries its key, so a lost or added word shifts no other.

        Keys that were skipped are nobody's, unless the reply is garbled there or ends before them.
        """
        places = {key: at for at, key in enumerate(_KEYS[: len(passage.asked)])}
        labels: dict[Span, int] = {}
        following, is_garbled = 0, False
        for key, number in _CHOICE.findall(_NOTE.sub("", reply).split("answers", 1)[-1]):
            if key in places:
                skipped = () if is_garbled else passage.asked[following : places[key]]
                labels |= dict.fromkeys(skipped, 0) | {passage.asked[places[key]]: int(number)}
                following = max(following, places[key] + 1)
            is_garbled = key not in places
        notes = {int(number): note for number, note in _NOTE.findall(reply)}
        return answer_from(passage, labels, notes, len(self.briefing.cast))

    def demonstrate(self, example: Example) -> Iterator[tuple[Passage, str]]:
        passage = example.passage(given=True)
        notes = {str(number): example.notes[number] for number in self._newcomers(passage)}
        keyed = zip(_KEYS, example.tags, strict=False)
        answers = " ".join(f"{key}{tag.label}" for key, tag in keyed if tag.label or tag == example.tags[-1])
        yield passage, json.dumps({**notes, "answers": answers}, separators=(",", ":"))

    @property
    def note_tokens(self) -> int:
        return NOTE_TOKENS

    def _newcomers(self, passage: Passage) -> list[int]:
        """Each entity is described once, where a passage first names it, and the description is carried on."""
        text = self.script.wording(passage.span).casefold()
        named = [
            number
            for number, entity in enumerate(self.briefing.cast, 1)
            if number not in self.briefing.notes
            and any(_occurs(word, text) for name in (entity.name, *entity.aliases) for word in name.split()[-1:])
        ]
        return named[:_MOST_NEW_NOTES]


def _occurs(word: str, text: str) -> bool:
    return bool(re.search(rf"(?<![a-z]){re.escape(word.casefold())}(?![a-z])", text))
