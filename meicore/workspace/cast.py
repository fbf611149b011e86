"""Edits to a cast, as functions from one list of entities to the next."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count

from meicore.errors import MeiError
from meicore.store import Member
from meicore.story import NARRATOR_NAME, Entity
from meicore.tagger import MAX_CAST

MAX_NAME_CHARACTERS = 100


def is_same(one: Entity, other: Entity) -> bool:
    both_narrate = one.narrator and other.narrator and (is_unnamed(one) or is_unnamed(other))
    return both_narrate or one.id.casefold() == other.id.casefold() or one.name.casefold() == other.name.casefold()


def adding(cast: Sequence[Entity], newcomers: Sequence[Entity]) -> list[Entity]:
    result = list(cast)
    for entity in newcomers:
        if len(entity.name) > MAX_NAME_CHARACTERS:
            raise MeiError(f"A name is at most {MAX_NAME_CHARACTERS} characters long. Use a shorter one.")
        if not any(is_same(entity, present) for present in result):
            result.append(replace(entity, narrator=entity.narrator and not any(e.narrator for e in result)))
        if len(result) > MAX_CAST:
            raise MeiError(f"A cast holds at most {MAX_CAST} entities. Remove some, or add fewer.")
    return result


def narrated_by(cast: Sequence[Entity], narrator: str | None) -> list[Entity]:
    """An unnamed “I” is a narrator by definition: it joins the cast when chosen, and leaves when another is."""
    result = [replace(e, narrator=e.id == narrator) for e in cast if e.id == narrator or not is_unnamed(e)]
    return adding(result, [Entity(NARRATOR_NAME)]) if narrator == NARRATOR_NAME else result


def is_unnamed(entity: Entity) -> bool:
    return entity.name.strip().upper() == NARRATOR_NAME


def numbered(entities: Sequence[Entity], members: Mapping[str, Member]) -> dict[str, Member]:
    """Those who stay keep their numbers, and newcomers take the lowest that are free."""
    taken = {entity.id: members[entity.id].number for entity in entities if entity.id in members}
    free = (number for number in count(1) if number not in taken.values())
    return {entity.id: Member(entity, taken.get(entity.id) or next(free)) for entity in entities}
