"""The library's front door: load a model, then tag stories with it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from meicore.errors import MeiError
from meicore.model import Model, Progress, no_progress
from meicore.story import NARRATOR_NAME, Annotation, Entity, Span, Story

MODELS = {
    "meira-h": "MEIRa-H: remembers each entity as the story unfolds",
    "meira-s": "MEIRa-S: compares every mention with a fixed memory of each entity",
}
MAX_CAST = 200


@dataclass(frozen=True)
class Tagger:
    model: Model

    def tag(
        self,
        story: str | Story,
        entities: Sequence[str | Entity] | None = None,
        narrator: str | None = None,
        progress: Progress = no_progress,
    ) -> Annotation:
        """Find every mention of the entities, or with None of a suggested cast. `narrator` names who says "I"."""
        if isinstance(story, str):
            from meicore.formats.text import story_from_text

            story = story_from_text(story, "")
        cast = None if entities is None else make_cast(entities, narrator)
        _check_pins(story, cast or ())
        reading = self.model.read(story, progress)
        if cast is None:
            suggested = [suggestion.entity for suggestion in self.model.suggest_cast(reading)]
            if not suggested and not narrator:
                raise MeiError("No characters were found in this story. Name the entities to look for.")
            cast = make_cast(_without_narrator(suggested) if narrator else suggested, narrator)
        return self.model.link(reading, cast)


def load(name: str | Path = "meira-h", *, encoder: str | Path | None = None) -> Tagger:
    """Load a model by its name, or MEIRa-H from a folder of weights. `encoder` is a folder holding the base encoder."""
    if name not in MODELS and not Path(name).is_dir():
        raise MeiError(f"There is no model {str(name)!r}. Choose {', '.join(MODELS)} or a folder of trained weights.")
    from meicore.meira.model import load_meira
    from meicore.meira.weights import SHIPPED

    if name in MODELS:
        return Tagger(load_meira(str(name), SHIPPED, encoder, hybrid=name == "meira-h"))
    return Tagger(load_meira(Path(name).resolve().name, Path(name), encoder, hybrid=True))


def make_cast(entities: Sequence[str | Entity], narrator: str | None = None) -> tuple[Entity, ...]:
    """Check a cast, and mark its narrator, who joins it if need be."""
    if isinstance(entities, str):
        raise MeiError(f"Give the entities as a list, such as [{entities!r}].")
    cast = [Entity(entity.strip()) if isinstance(entity, str) else entity for entity in entities]
    if narrator:
        cast = _with_narrator(cast, narrator.strip())
    if not cast:
        raise MeiError("The cast is empty. Name at least one entity to look for.")
    if len(cast) > MAX_CAST:
        raise MeiError(f"The cast has {len(cast)} entities, and the limit is {MAX_CAST}. Tag them in several runs.")
    [(commonest, count)] = Counter(entity.id.casefold() for entity in cast).most_common(1)
    if count > 1:
        raise MeiError(f"{commonest!r} is in the cast twice. Remove one, or tell them apart by a fuller name.")
    if len(narrators := [entity.name for entity in cast if entity.narrator]) > 1:
        raise MeiError(f"The cast has several narrators ({', '.join(narrators)}). Keep one; the name I is a narrator.")
    return tuple(cast)


def _with_narrator(cast: list[Entity], narrator: str) -> list[Entity]:
    for at, entity in enumerate(cast):
        if narrator.casefold() in (name.casefold() for name in (entity.id, entity.name, *entity.aliases)):
            return [*cast[:at], replace(entity, narrator=True), *cast[at + 1 :]]
    return [*cast, Entity(narrator, narrator=True)]


def _without_narrator(cast: list[Entity]) -> list[Entity]:
    return [replace(entity, narrator=False) for entity in cast if entity.name != NARRATOR_NAME]


def _check_pins(story: Story, cast: Sequence[Entity]) -> None:
    for entity in cast:
        for start, end in entity.pins:
            if start >= end or not Span(0, len(story.text)).contains(Span(start, end)):
                raise MeiError(
                    f"{entity.name!r} is pinned to {start}:{end}, which is not in this story. Remove the pin."
                )
