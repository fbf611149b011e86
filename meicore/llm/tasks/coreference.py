"""Le and Ritter's two templates for full coreference. Neither knows the cast."""

import heapq
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from rapidfuzz import fuzz, process

from meicore.llm.briefing import Briefing, section
from meicore.llm.chat import BadReplyError, Fault
from meicore.llm.passages import Passage, earlier, later
from meicore.llm.script import Mark, Tag, as_pattern, harmless, without_crossing
from meicore.llm.tasks.brackets import blanks, fill_blanks, labelled
from meicore.llm.tasks.examples import EXAMPLES, Example
from meicore.llm.tasks.task import SPEECH, Answer, Question, Task, answer_from, tagged, untangle
from meicore.story import Span
from meicore.text.pronouns import pronoun_of

_LARGEST, _LATEST = 16, 24
"""How many clusters of each kind a prompt recalls."""
_CLUSTER_TOKENS = 14
_NOTHING = "none"
_ALIKE = 75
_LEAD_IN = re.compile(r"\A.*\b(refers to|answer:)", re.IGNORECASE)


class Document(Task):
    """Labels whole passages with clusters, and carries the largest and the latest clusters on to the next."""

    stage = "Asking the LLM to cluster mentions"
    instructions = (
        f"You group the marked mentions in a passage of a story by what they refer to. {SPEECH} "
        "Copy <passage> word for word between <tagged> and </tagged>, and complete each "
        "[mention](#) with a number, the same for all mentions of one entity. <known> lists entities from earlier in "
        "the story, and <earlier> shows the text just before: keep their numbers, and give each new entity the next "
        "free one."
    )
    examples = EXAMPLES[:1]
    copies = 1
    span_tokens = (4, 5)
    in_turn = True

    def __init__(self, briefing: Briefing) -> None:
        super().__init__(Briefing(briefing.script))
        self._wordings: dict[int, Counter[str]] = {}
        """Of each cluster, the most recently mentioned last."""
        self._sizes: Counter[int] = Counter()
        self._recent: list[Tag] = []

    @property
    def carried_tokens(self) -> int:
        return _CLUSTER_TOKENS * (_LARGEST + _LATEST)

    def ask(self, passage: Passage) -> Question:
        numbers = {cluster: number for number, cluster in enumerate(self._recalled(), 1)}
        known = "\n".join(f"#{number} {self._describe(cluster)}" for cluster, number in numbers.items())
        overlap = earlier(self.script.text, passage)
        shown = [Tag(span, numbers[c]) for span, c in self._recent if c in numbers and overlap.contains(span)]
        asked = self.script.show(passage.span, blanks(passage))
        text = section("known", known) + section("earlier", self.script.show(overlap, labelled(shown)))
        return Question(text + section("passage", asked), fill_blanks(asked, "[1-9][0-9]{0,2}"))

    def read(self, passage: Passage, reply: str) -> Answer:
        clusters = dict(enumerate(self._recalled(), 1))
        labels = self.read_labels(passage, untangle(reply)[0])
        fresh = dict.fromkeys(number for number in labels.values() if number not in clusters)
        clusters |= {number: cluster for cluster, number in enumerate(fresh, len(self._sizes))}
        return answer_from(passage, {span: clusters[number] for span, number in labels.items()}, {})

    def learn(self, answer: Answer) -> None:
        for span, cluster in answer.tags:
            self._wordings[cluster] = self._wordings.pop(cluster, Counter())
            self._wordings[cluster][harmless(self.script.wording(span), 40)] += 1
            self._sizes[cluster] += 1
        self._recent = without_crossing([*self._recent, *answer.tags])[-2 * self.most_asked :]

    def demonstrate(self, example: Example) -> Iterator[tuple[Passage, str]]:
        passage = example.passage(given=True)
        yield passage, tagged(self.script.show(passage.span, labelled(example.clusters)))

    def _recalled(self) -> list[int]:
        largest = [cluster for cluster, _ in self._sizes.most_common(_LARGEST)]
        return list(dict.fromkeys([*largest, *list(self._wordings)[-_LATEST:]]))

    def _describe(self, cluster: int) -> str:
        counts = self._wordings[cluster]
        return " | ".join(heapq.nlargest(2, counts, key=lambda wording: (not pronoun_of(wording), counts[wording])))


class Referent(Task):
    """Asks what one mention refers to. Each tag is labelled with the index of a mention that the answer words."""

    stage = "Asking the LLM about each mention"
    instructions = (
        "You say what the one bracketed mention in <passage> refers to. Reply with the name or description that the "
        f"story uses for it elsewhere, exactly as worded, and nothing more. If it has no other, reply `{_NOTHING}`."
    )
    examples = EXAMPLES[:1]
    span_tokens = (12, 6)
    most_asked = 1

    def __init__(self, briefing: Briefing, mentions: Sequence[Span] = ()) -> None:
        super().__init__(Briefing(briefing.script))
        self._mentions = mentions
        self._indices = {span: index for index, span in enumerate(mentions)}
        self._worded: dict[str, list[int]] = {}
        for index, span in enumerate(mentions):
            self._worded.setdefault(_plain(self.script.wording(span)), []).append(index)

    def ask(self, passage: Passage) -> Question:
        [span], text = passage.asked, self.script.text
        window = Span(earlier(text, passage).start, later(text, passage).end)
        index = self._indices.get(span, 0)
        nearby = [other for other in self._mentions[max(0, index - 60) : index + 20] if window.contains(other)]
        wordings = [wording for wording in map(self.script.wording, nearby) if not pronoun_of(wording)]
        question = f"What does [{self.script.wording(span)}] refer to?"
        pattern = "|".join(map(as_pattern, dict.fromkeys([_NOTHING, *wordings])))
        return Question(section("passage", self.script.show(window, [Mark(span, "[", "]")])) + question, pattern)

    def read(self, passage: Passage, reply: str) -> Answer:
        [span] = passage.asked
        index, said = self._indices[span], _plain(_LEAD_IN.sub("", reply.strip().split("\n")[0]))
        if said == _NOTHING:
            return Answer([Tag(span, index)])
        closest = process.extractOne(said, self._worded.keys(), scorer=fuzz.ratio, score_cutoff=_ALIKE)
        if closest is None:
            raise BadReplyError(Fault.UNKNOWN_ENTITY)
        others = self._worded[closest[0]]
        return Answer([Tag(span, min(others, key=lambda other: (other == index, other > index, abs(other - index))))])

    def demonstrate(self, example: Example) -> Iterator[tuple[Passage, str]]:
        first_of: dict[int, Span] = {}
        for at, (span, cluster) in enumerate(example.clusters):
            first = first_of.setdefault(cluster, span)
            if at in (3, 7, 11):  # a newcomer, a speaker and a description
                reply = _NOTHING if first == span else self.script.wording(first)
                yield example.passage(given=False)._replace(asked=(span,)), reply


def _plain(wording: str) -> str:
    return "".join(filter(str.isalnum, wording.casefold()))
