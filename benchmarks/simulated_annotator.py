"""How much re-linking and the review queue save: python benchmarks/simulated_annotator.py GOLD... [--chart FILE]

The annotator is simulated from gold. An error is a mention to add, remove, reassign or resize, and takes one fix.
"""

from dataclasses import dataclass, field, replace
from pathlib import Path

import plotly.graph_objects as go
import typer

import meicore
from meicore import Annotation, Mention, Span, Status
from meicore.evaluation.corpus import read_gold
from meicore.evaluation.gold import MAJOR_ENTITIES, cast_for, gold_mentions
from meicore.model import Model, Reading
from meicore.text.names import core_of, words_of

QUEUE_DECISIONS = 20


@dataclass
class Sitting:
    """One annotator at one document."""

    model: Model
    reading: Reading
    gold: Annotation
    decisions: dict[Span, Mention] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.cast = cast_for(self.gold, pinned=True)
        self.truth = {mention.span: mention for mention in gold_mentions(self.gold)}
        self.relink()

    def relink(self) -> None:
        self.suggested = self.model.link(self.reading, self.cast, list(self.decisions.values())).mentions

    def shown(self) -> dict[Span, Mention]:
        tags = {mention.span: mention for mention in self.suggested} | self.decisions
        return {span: mention for span, mention in tags.items() if mention.entity is not None}

    def errors(self) -> list[Mention]:
        """In reading order. A tag with the wrong edges and the mention that it should be are one error."""
        shown = self.shown()
        wrong = [m for span, m in shown.items() if span not in self.truth or self.truth[span].entity != m.entity]
        covered = {meant.span for mention in wrong if (meant := self.meant_by(mention))}
        missed = [mention for span, mention in self.truth.items() if span not in shown and span not in covered]
        return sorted(wrong + missed, key=lambda mention: mention.span)

    def meant_by(self, mention: Mention) -> Mention | None:
        same_head = (m for m in self.truth.values() if m.span.overlaps(mention.span) and _head(m) == _head(mention))
        return self.truth.get(mention.span) or next(same_head, None)

    def decide(self, mention: Mention) -> None:
        meant = self.meant_by(mention)
        status = Status.REJECTED if meant else Status.CHECKED
        self.decisions[mention.span] = replace(mention, entity=None, status=status)
        if meant:
            self.decisions[meant.span] = meant

    def read_through(self) -> int:
        """Fix each error in reading order, accepting the right tags on the way. Returns the number of fixes."""
        fixes = 0
        while errors := self.errors():
            self.decisions |= {span: self.truth[span] for span in self.shown() if span < errors[0].span}
            self.decide(errors[0])
            self.relink()
            fixes += 1
        return fixes

    def follow_queue(self, *, relinking: bool) -> list[int]:
        """The errors left after each decision."""
        left = [len(self.errors())]
        first_queue = self.model.doubts(self.reading, self.cast)
        for step in range(QUEUE_DECISIONS):
            queue = self.model.doubts(self.reading, self.cast, list(self.decisions.values())) if relinking else None
            for doubt in first_queue[step : step + 1] if queue is None else queue[:1]:
                self.decide(doubt.mention)
            if relinking:
                self.relink()
            left.append(len(self.errors()))
        return left


def _head(mention: Mention) -> list[str]:
    return core_of(words_of(mention.text))[-1:]


def draw(curves: dict[str, list[int]], path: Path) -> None:
    lines = [go.Scatter(y=[100 * left / curve[0] for left in curve], name=name) for name, curve in curves.items()]
    axes = {"xaxis_title": "Decisions in each document", "yaxis_title": "Errors left (%)", "yaxis_range": [0, 102]}
    go.Figure(lines, {"template": "simple_white", "margin": {"t": 20}, **axes}).write_html(path)


def main(gold: list[Path], model: str = "meira-h", chart: Path | None = None) -> None:
    linker = meicore.load(model).model
    documents = [document.gold for document in read_gold(gold, {}, MAJOR_ENTITIES)]
    starts = [(linker, linker.read(document.story), document) for document in documents]
    errors = sum(len(Sitting(*start).errors()) for start in starts)
    fixes = sum(Sitting(*start).read_through() for start in starts)
    typer.echo(f"Fixes: {errors} without re-linking, {fixes} with it ({fixes / errors:.0%})")
    curves = {}
    for name, relinking in (("Queue, with re-linking", True), ("Queue, without re-linking", False)):
        runs = [Sitting(*start).follow_queue(relinking=relinking) for start in starts]
        curves[name] = [sum(step) for step in zip(*runs, strict=True)]
        typer.echo(f"{name}: errors left after 0, 1, 2... decisions a document: {curves[name]}")
    if chart:
        draw(curves, chart)


if __name__ == "__main__":
    typer.run(main)
