"""Any file that can be imported, as the pieces of work in it."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import PurePath
from typing import NamedTuple

from meicore.formats import conll, json, read_story
from meicore.story import Annotation, Entity
from meicore.work import Work

CONLL_CAST = 20
_LONGEST_NAME = 60
_JSON_START = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{\s*"')


class Incoming(NamedTuple):
    work: Work
    remarks: tuple[str, ...] = ()


def read_work(data: bytes, filename: str, top: int = CONLL_CAST) -> list[Incoming]:
    """A plain story has no cast. Of each CoNLL document's clusters, the `top` most mentioned make the cast."""
    path = PurePath(filename)
    if path.suffix.lower() == ".json" or _JSON_START.match(data):
        work = json.loads_work(data, path.name)
        story = replace(work.annotation.story, title=work.annotation.story.title or path.stem)
        return [Incoming(replace(work, annotation=replace(work.annotation, story=story)))]
    if path.suffix.lower().endswith("conll") or b"#begin document" in data[:200]:
        return [_from_conll(gold, top) for gold in conll.loads(data, path.name)]
    return [Incoming(Work(Annotation(read_story(data, path.name), (), ())))]


def _from_conll(gold: Annotation, top: int) -> Incoming:
    counts = Counter(mention.entity for mention in gold.mentions)
    ranked = sorted(gold.entities, key=lambda entity: -counts[entity.id])
    cast, ids = _named_apart(ranked[:top]), {entity.id for entity in ranked[:top]}
    mentions = tuple(m if m.entity in ids else replace(m, entity=None) for m in gold.mentions)
    remark = f"The {top} most mentioned of its {len(ranked)} clusters are the cast; the rest are “someone else”."
    work = Work(replace(gold, entities=cast, mentions=mentions))
    return Incoming(work, (remark,) if ranked[top:] else ())


def _named_apart(entities: list[Entity]) -> tuple[Entity, ...]:
    """Clusters have no names of their own, and many come to be called `he`."""
    seen: Counter[str] = Counter()
    cast = []
    for entity in entities:
        name = entity.name[:_LONGEST_NAME].strip()
        seen[name.casefold()] += 1
        cast.append(Entity(name if seen[name.casefold()] == 1 else f"{name} ({seen[name.casefold()]})", entity.id))
    return tuple(cast)
