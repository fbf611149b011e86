"""Edits to a cast, as functions from one list of entities to the next."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import count

from meicore.errors import MeiError
from meicore.store import Member
from meicore.story import NARRATOR_NAME, Entity
from meicore.tagger import MAX_CAST

MAX_NAME_CHARACTERS = 100


def is_same(one: Entity, other: Entity) -> bool:
    """Namesakes are told apart by their pins, or else by ids that were given to them."""
    if one.narrator and other.narrator and (is_unnamed(one) or is_unnamed(other)):
        return True
    if one.name.casefold() != other.name.casefold():
        return False
    if one.pins and other.pins:
        return not set(one.pins).isdisjoint(other.pins)
    return one.id.casefold() == other.id.casefold() or one.id == one.name


def adding(cast: Sequence[Entity], newcomers: Sequence[Entity]) -> list[Entity]:
    result = list(cast)
    for entity in newcomers:
        _check_names(entity)
        if not any(is_same(entity, present) for present in result):
            narrates = entity.narrator and not any(e.narrator for e in result)
            result.append(replace(entity, id=free_id(entity.id, (e.id for e in result)), narrator=narrates))
        _check_size(len(result))
    return result


def founded(cast: Sequence[Entity], name: str, entity_id: str) -> Entity:
    """A newcomer who is nobody in the cast, whatever their name."""
    _check_size(len(cast) + 1)
    return renaming([*cast, Entity(name, entity_id)], entity_id, name, ())[-1]


def free_id(wanted: str, taken: Iterable[str]) -> str:
    """An entity keeps its id when it is renamed, so a newcomer's name may be in use as one."""
    used = {entity.casefold() for entity in taken}
    return next(new for n in count(1) if (new := wanted if n == 1 else f"{wanted} ({n})").casefold() not in used)


def member_of(cast: Sequence[Entity], entity_id: str) -> Entity:
    for entity in cast:
        if entity.id == entity_id:
            return entity
    raise MeiError("That entity is no longer in the cast. Add it again, or choose another.")


def renaming(cast: Sequence[Entity], entity_id: str, name: str, aliases: Sequence[str]) -> list[Entity]:
    renamed = _named(member_of(cast, entity_id), name, aliases)
    _check_names(renamed)
    if renamed.narrator and any(e.narrator and e.id != entity_id for e in cast):
        raise MeiError("The name “I” means the narrator, and the story has one. Choose another name.")
    return [renamed if entity.id == entity_id else entity for entity in cast]


def merging(cast: Sequence[Entity], source_id: str, target_id: str) -> list[Entity]:
    """The target gains the source's names, pins and part as narrator."""
    source, target = member_of(cast, source_id), member_of(cast, target_id)
    if source == target:
        raise MeiError("An entity cannot be merged with itself. Choose another.")
    names = [name for e in (target, source) for name in ([] if is_unnamed(e) else [e.name]) + list(e.aliases)]
    pins = tuple(dict.fromkeys(target.pins + source.pins))
    merged = replace(target, narrator=target.narrator or source.narrator, pins=pins)
    merged = _named(merged, names[0] if names else target.name, names[1:])
    return [merged if entity == target else entity for entity in cast if entity != source]


def narrated_by(cast: Sequence[Entity], narrator: str | None) -> list[Entity]:
    """An unnamed “I” is a narrator by definition: it joins the cast when chosen, and leaves when another is."""
    result = [replace(e, narrator=e.id == narrator) for e in cast if e.id == narrator or not is_unnamed(e)]
    is_new = narrator == NARRATOR_NAME and not any(entity.narrator for entity in result)
    return adding(result, [Entity(NARRATOR_NAME)]) if is_new else result


def is_unnamed(entity: Entity) -> bool:
    return entity.name.strip().upper() == NARRATOR_NAME


def seating(entities: Sequence[Entity], members: Mapping[str, Member]) -> dict[str, Member | None]:
    """The changes that make these the cast. Those who stay keep their numbers, and newcomers take the lowest free."""
    staying = {e.id: members[e.id]._replace(entity=e) for e in entities if e.id in members}
    taken = {member.number for member in staying.values()}
    free = (number for number in count(1) if number not in taken)
    return dict.fromkeys(members) | {e.id: staying.get(e.id) or Member(e, next(free)) for e in entities}


def _named(entity: Entity, name: str, aliases: Sequence[str]) -> Entity:
    name, *others = (" ".join(words.split()) for words in (name, *aliases))
    return replace(
        entity, name=name, aliases=tuple(dict.fromkeys(alias for alias in others if alias not in ("", name)))
    )


def _check_size(size: int) -> None:
    if size > MAX_CAST:
        raise MeiError(f"A cast holds at most {MAX_CAST} entities. Remove some, or add fewer.")


def _check_names(entity: Entity) -> None:
    if any(len(name) > MAX_NAME_CHARACTERS for name in (entity.name, *entity.aliases)):
        raise MeiError(f"A name is at most {MAX_NAME_CHARACTERS} characters long. Use a shorter one.")
