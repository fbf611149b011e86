"""A passage split into words and sentences, kept in a work folder so that checking needs no spaCy."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass
from itertools import pairwise
from pathlib import Path

from meicore.errors import MeiError
from meicore.story import Span
from meicore.text.quotations import find_quotations
from meicore.text.words import Words, sentence_starts, split_words
from meicore.training.labelling.standoff import Excerpt


@dataclass(frozen=True, slots=True)
class Passage:
    name: str
    excerpt: Excerpt
    text: str
    words: Words

    @classmethod
    def cut(cls, name: str, excerpt: Excerpt, source_text: str) -> Passage:
        text = source_text[excerpt.start : excerpt.end]
        return cls(name, excerpt, text, split_words(text))

    @classmethod
    def load(cls, work_folder: Path, number: str) -> Passage:
        path = work_folder / f"{number}.json"
        if not path.is_file():
            raise MeiError(f"There is no passage {path}. Give a number such as 007, or run `prepare` first.")
        record = json.loads(path.read_bytes())
        return cls(record["name"], Excerpt(**record["excerpt"]), record["text"], Words(**record["words"]))

    def save(self, work_folder: Path, number: str) -> None:
        work_folder.mkdir(parents=True, exist_ok=True)
        (work_folder / f"{number}.json").write_text(json.dumps(asdict(self)), encoding="utf-8")
        (work_folder / f"{number}.txt").write_text(self._numbered(), encoding="utf-8")

    def sentences(self) -> dict[int, Span]:
        bounds = pairwise([*sentence_starts(self.words), len(self.words)])
        return {number: self.words.characters(first, stop - 1) for number, (first, stop) in enumerate(bounds, 1)}

    def quotations(self) -> dict[int, list[Span]]:
        """By the sentence in which they open."""
        spans = [self.words.characters(*quotation) for quotation in find_quotations(self.words)]
        return {
            number: [span for span in spans if sentence.start <= span.start < sentence.end]
            for number, sentence in self.sentences().items()
        }

    def wording(self, span: Span) -> str:
        return " ".join(self.text[span.start : span.end].split())

    def _numbered(self) -> str:
        quotations = self.quotations()
        paragraph_starts = {self.words.starts[index] for index in self.words.paragraph_starts}
        lines = [f"# {self.name}"]
        for number, sentence in self.sentences().items():
            if sentence.start in paragraph_starts:
                lines.append("")
            lines.append(f"{number}{'>' * len(quotations[number])} {self.wording(sentence)}")
        return "\n".join(lines) + "\n"
