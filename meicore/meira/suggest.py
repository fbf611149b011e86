"""Suggest a cast: the story's named characters, its narrator, and those known only by a description."""

from collections import Counter
from dataclasses import replace

from meicore.meira.described import usual_wording
from meicore.meira.roster import NARRATOR
from meicore.meira.study import Study
from meicore.model import Progress, Suggestion
from meicore.story import NARRATOR_NAME, Entity, Span
from meicore.text.names import Likeness, Name, typed_name

MAX_SUGGESTIONS = 20
_NO_STRAY = 5
_SHARED_DISCOUNT = 10
"""A name that fits several people is chosen only if it is this much commoner than any other."""
_SMALLEST_SHARE = 0.01
"""Of the most mentioned entity's count."""


def suggest_cast(study: Study, progress: Progress, *, hybrid: bool) -> list[Suggestion]:
    """With nobody in the cast, every character is a rival, and the rivals' columns are the suggestions."""
    links, claims = study.link((), hybrid=hybrid, progress=progress)
    counts = Counter(links.columns[links.shown(study.reading, claims.columns)].tolist()).most_common()
    distinct: dict[str, Suggestion] = {}
    for column, count in counts:
        if count >= max(min(2, len(study.reading) // 20), _SMALLEST_SHARE * counts[0][1]):
            entity = _named_entity(study, claims.names[column]) if claims.names[column] else claims.described[column]
            distinct.setdefault(entity.name.casefold(), Suggestion(entity, count))
    return list(distinct.values())[:MAX_SUGGESTIONS]


def namesakes(study: Study, phrase: str) -> list[Suggestion]:
    """The characters that have the typed name as part of theirs. Counts are of their names alone."""
    typed, roster = typed_name(phrase), study.roster
    found = []
    for group in roster.group({}) if typed else ():
        if typed and any(
            set(typed.parts) <= set(name.parts) and roster.likeness(typed, name) != Likeness.CLASH for name in group
        ):
            entity, best = _named_entity(study, group), min(group, key=lambda name: name in roster.shared)
            pin = Span(*study.reading.spans[roster.named[best][0]].tolist())
            found.append(Suggestion(replace(entity, pins=(pin,)), sum(len(roster.named[name]) for name in group)))
    return sorted(found, key=lambda suggestion: -suggestion.mentions) if len(found) > 1 else []


def _named_entity(study: Study, group: list[Name]) -> Entity:
    roster = study.roster
    uses = {name: len(roster.named[name]) / (_SHARED_DISCOUNT if name in roster.shared else 1) for name in group}
    names = sorted(set(group) - {NARRATOR}, key=lambda name: (-uses[name], name))
    if not names:
        return Entity(NARRATOR_NAME)
    # An alias is believed wherever it stands, so a stray name that only context has tied to them is left out.
    sure = [
        n for n in names[1:] if len(roster.named[n]) >= _NO_STRAY or not roster.relatives[n].keys().isdisjoint(names)
    ]
    aliases = [usual_wording(study.reading, roster.named[name]) for name in sure if name not in roster.shared]
    return Entity(
        usual_wording(study.reading, roster.named[names[0]]), aliases=tuple(aliases), narrator=NARRATOR in group
    )
