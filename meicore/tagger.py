"""The library's front door: load a model, then tag stories with it."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from meicore.errors import MeiError
from meicore.model import Model, Progress, Suggestion, no_progress
from meicore.readings import read_once
from meicore.story import NARRATOR_NAME, Annotation, Entity, Span, Story
from meicore.text.language import english_warning
from meicore.text.names import Likeness, likeness, typed_name

MODELS = {
    "meira-h": "MEIRa-H: remembers each entity as the story unfolds",
    "meira-s": "MEIRa-S: compares every mention with a fixed memory of each entity",
    "meira-h-plain": "Plain MEIRa-H: the paper's linker alone",
    "meira-s-plain": "Plain MEIRa-S: the paper's linker alone",
    "coref-id": "Coref-ID: clusters that begin from the entities' phrases",
    "coref-cm": "Coref-CM: clusters matched to the entities by their vectors",
    "coref-fm": "Coref-FM: clusters matched to the entities by their wording",
    "names": "Names: a plain search for names and aliases",
}
DEFAULT_MODEL = "meira-h"
FAST_SUFFIX, LLM_PREFIX = "-fast", "llm:"
MAX_CAST = 200
_NOTABLE_SHARE = 0.1


class NoCharactersError(MeiError):
    """A cast was to be suggested, and the story has nobody to suggest."""


@dataclass(frozen=True)
class Tagger:
    model: Model
    keep_readings: bool = True
    """Whether readings go through the data folder, which pays only if the same stories will be tagged again."""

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
        elif not isinstance(story, Story):
            raise MeiError("Give the story's text, or a Story. `meicore.formats.read_story` makes one from a file.")
        cast = None if entities is None else make_cast(entities, narrator)
        _check_pins(story, cast or ())
        if self.model.english_only and (warning := english_warning(story)):
            logging.getLogger(__name__).warning("%s Choose one, with the strategy `words`.", warning)
        reading = read_once(self.model, story, progress) if self.keep_readings else self.model.read(story, progress)
        if cast is None:
            suggested = [suggestion.entity for suggestion in self.model.suggest_cast(reading, progress)]
            if not suggested and not narrator:
                raise NoCharactersError("No characters were found in this story. Name the entities to look for.")
            cast = make_cast(_without_narrator(suggested) if narrator else suggested, narrator)
        result = self.model.link(reading, cast, progress=progress)
        for entity in cast if entities is not None else ():
            if not entity.pins and not entity.aliases:
                _tell_of_namesakes(entity, self.model.namesakes(reading, entity.name), result)
        return result


def load(
    name: str | Path = DEFAULT_MODEL,
    *,
    fast: bool = False,
    encoder: str | Path | None = None,
    base_url: str | None = None,
    strategy: str | None = None,
) -> Tagger:
    """Load a model by its name, an LLM as `llm:MODEL`, or MEIRa-H from a folder of weights.

    `fast` takes the smaller encoder, as does a name that ends in `-fast`. `encoder` is a folder holding the encoder.
    """
    if isinstance(name, str) and name.startswith(LLM_PREFIX):
        from meicore.llm import load_llm

        spec = name.removeprefix(LLM_PREFIX)
        return Tagger(load_llm(spec, base_url=base_url, strategy=strategy, fast=fast, encoder=encoder))
    if base_url or strategy:
        raise MeiError(f"A server and a strategy are for LLMs. Name the model as {LLM_PREFIX}MODEL.")
    kind = name.removesuffix(FAST_SUFFIX) if isinstance(name, str) else ""
    if kind not in MODELS and not Path(name).is_dir():
        raise MeiError(
            f"There is no model {str(name)!r}. "
            f"Choose {', '.join(MODELS)}, {LLM_PREFIX}MODEL or a folder of trained weights."
        )
    from meicore.meira.model import Meira, shared_reader
    from meicore.meira.weights import shipped_weights

    if kind not in MODELS:
        return Tagger(Meira(Path(name).resolve().name, shared_reader(Path(name), encoder), hybrid=True))
    fast = fast or kind != name
    full_name, reader = kind + FAST_SUFFIX * fast, shared_reader(shipped_weights(fast=fast), encoder)
    if kind in ("meira-h", "meira-s"):
        return Tagger(Meira(full_name, reader, hybrid=kind == "meira-h"))
    from meicore.baselines import load_baseline

    return Tagger(load_baseline(kind, full_name, reader))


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


def _tell_of_namesakes(entity: Entity, namesakes: list[Suggestion], result: Annotation) -> None:
    tagged = {mention.span for mention in result.mentions if mention.entity == entity.id}
    notable = [other for other, mentions in namesakes if mentions >= _NOTABLE_SHARE * namesakes[0].mentions]
    if others := [repr(other.name) for other in notable if tagged.isdisjoint(other.pins)]:
        logging.getLogger(__name__).warning(
            "%r could also mean %s. If so, give that fuller name.", entity.name, " or ".join(others)
        )


def _with_narrator(cast: list[Entity], narrator: str) -> list[Entity]:
    """`Jane` finds `Jane Eyre`, unless it fits someone else too."""
    exact = [e for e in cast if narrator.casefold() in (name.casefold() for name in (e.id, e.name, *e.aliases))]
    fitting = exact[:1] or [entity for entity in cast if _is_variant(narrator, entity.name)]
    if len(fitting) != 1:
        return [*cast, Entity(narrator, narrator=True)]
    return [replace(entity, narrator=True) if entity is fitting[0] else entity for entity in cast]


def _is_variant(one: str, other: str) -> bool:
    ours, theirs = typed_name(one), typed_name(other)
    return bool(ours and theirs and likeness(ours, theirs) == Likeness.VARIANT)


def _without_narrator(cast: list[Entity]) -> list[Entity]:
    return [replace(entity, narrator=False) for entity in cast if entity.name != NARRATOR_NAME]


def _check_pins(story: Story, cast: Sequence[Entity]) -> None:
    for entity in cast:
        for start, end in entity.pins:
            if start >= end or not Span(0, len(story.text)).contains(Span(start, end)):
                raise MeiError(
                    f"{entity.name!r} is pinned to {start}:{end}, which is not in this story. Remove the pin."
                )
