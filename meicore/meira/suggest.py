"""Suggest a cast: the story's named characters, its narrator, and those known only by a description."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import torch

from meicore.meira.affinity import Affinity
from meicore.meira.fixed import NOBODY
from meicore.meira.linker import Links
from meicore.meira.pairs import REACH
from meicore.meira.roster import NARRATOR
from meicore.meira.study import Study
from meicore.model import Progress, Suggestion
from meicore.story import NARRATOR_NAME, Entity, Span
from meicore.text.names import DETERMINERS, Likeness, Name, typed_name

MAX_SUGGESTIONS = 20
_DESCRIBED_CANDIDATES = 10
_SMALLEST_SHARE = 0.01
"""Of the most mentioned entity's count."""


def suggest_cast(study: Study, progress: Progress, *, hybrid: bool) -> list[Suggestion]:
    """With nobody in the cast, every named character is a rival, and the rivals' columns are the suggestions."""
    links, claims = study.link((), hybrid=hybrid, progress=progress)
    if described := list(_described_entities(study, links)):
        links, claims = study.link(described, hybrid=hybrid, progress=progress)
    counts = Counter(links.columns[links.shown(study.reading, claims.columns)].tolist()).most_common()
    distinct: dict[str, Suggestion] = {}
    for column, count in counts:
        if count >= max(min(2, len(study.reading) // 20), _SMALLEST_SHARE * counts[0][1]):
            entity = _named_entity(study, claims.names[column]) if claims.names[column] else described[column]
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
    names = sorted(set(group) - {NARRATOR}, key=lambda name: (name in roster.shared, -len(roster.named[name]), name))
    if not names:
        return Entity(NARRATOR_NAME)
    aliases = [_usual_wording(study, roster.named[name]) for name in names[1:] if name not in roster.shared]
    return Entity(_usual_wording(study, roster.named[names[0]]), aliases=tuple(aliases), narrator=NARRATOR in group)


def _described_entities(study: Study, links: Links) -> Iterator[Entity]:
    """Descriptions that no named character takes, each of which keeps to one entity, and to another than the rest."""
    reading, described = study.reading, study.roster.described
    unowned = (links.columns == NOBODY) & (reading.mention_odds > 0.5)
    by_head: dict[str, list[int]] = {}
    for words in sorted(described, key=lambda words: (-len(described[words]), words[:1] != ("the",), len(words))):
        if 1 < len(words) <= 4 and words[0] in DETERMINERS and (len(described[words]) > 1 or len(reading) < REACH):
            by_head.setdefault(words[-1], described[words])
    candidates = [nodes for nodes in by_head.values() if unowned[nodes].float().mean() > 0.5]
    labels = torch.full((len(reading),), -1)
    for number, nodes in enumerate(candidates):
        labels[nodes] = number
    affinity, animate = Affinity(reading, labels), reading.traits[:, :-1].float().softmax(1)[:, :2].sum(1)
    taken: list[int] = []
    # People draw far more pronouns than things do.
    for number in sorted(range(len(candidates)), key=lambda n: -float((1 + 4 * animate[candidates[n]]).sum())):
        steady = affinity.between([number], [number], prior=0.6) > 0.5
        if (
            steady
            and len(taken) < _DESCRIBED_CANDIDATES
            and all(affinity.between([number], [n], 0, 0.05) < 0.5 for n in taken)
        ):
            taken.append(number)
            yield Entity(_usual_wording(study, candidates[number]))


def _usual_wording(study: Study, nodes: list[int]) -> str:
    text, spans = study.reading.story.text, study.reading.spans[nodes].tolist()
    wordings = Counter(" ".join(text[start:end].replace("_", "").split()) for start, end in spans)
    return max(wordings, key=lambda wording: (wordings[wording], not wording.isupper(), -len(wording), wording))
