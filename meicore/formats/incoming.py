"""Any file that can be imported, as the pieces of work in it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path, PurePath
from typing import NamedTuple

from meicore.evaluation.gold import MIN_MENTIONS, major_entities, with_cast
from meicore.formats import brat, conll, conllu, json, read_story
from meicore.formats.files import read_bytes
from meicore.story import Annotation, Entity
from meicore.work import Work

CONLL_CAST = 20
_LONGEST_NAME = 60
_JSON_START = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{\s*"')
_CONLLU_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*# ?(?:newdoc|global\.\w+ =|sent_id =)")


class Incoming(NamedTuple):
    work: Work
    remarks: tuple[str, ...] = ()


def read_work(data: bytes, filename: str, top: int = CONLL_CAST) -> list[Incoming]:
    """A plain story has no cast. A document with more than `top` clusters gets its major entities as the cast."""
    name = PurePath(filename).name
    if work := read_ours(data, name):
        return [Incoming(work)]
    if documents := read_clusters(data, name):
        return [_with_major_entities(gold, top) for gold in documents]
    return [Incoming(Work(Annotation(read_story(data, name), (), ())))]


def read_ours(data: bytes, filename: str) -> Work | None:
    """None unless the file is JSON."""
    path = PurePath(filename)
    if path.suffix.lower() != ".json" and not _JSON_START.match(data):
        return None
    work = json.loads_work(data, path.name)
    story = replace(work.annotation.story, title=work.annotation.story.title or path.stem)
    return replace(work, annotation=replace(work.annotation, story=story))


def read_clusters(data: bytes, filename: str) -> list[Annotation] | None:
    """Each document with every cluster an entity. None unless the file is CoNLL-2012, CoNLL-U or a brat archive."""
    suffix = PurePath(filename).suffix.lower()
    if brat.is_archive(data):
        return brat.load_archive(data, filename)
    if suffix == ".ann":
        raise brat.missing_text(filename)
    if suffix == ".conllu" or _CONLLU_START.match(data):
        return conllu.loads(data, filename)
    if suffix.endswith("conll") or b"#begin document" in data[:200]:
        return conll.loads(data, filename)
    return None


def read_with_text(path: Path) -> bytes:
    """A file's content. That of brat's .ann comes packed with the .txt beside it, as the readers here take it."""
    data, text = read_bytes(path), path.with_suffix(".txt")
    if path.suffix.lower() != ".ann" or not text.is_file():
        return data
    return brat.pack({path.name: data, text.name: read_bytes(text)})


def paired(files: Sequence[tuple[str, bytes]]) -> Iterator[tuple[str, bytes]]:
    """Files that were uploaded together, with each of brat's pairs packed as one."""
    contents = dict(files)
    texts = {name: brat.text_file_of(name) for name in contents if name.lower().endswith(".ann")}
    for name, data in files:
        if (text := texts.get(name, "")) in contents:
            yield name, brat.pack({name: data, text: contents[text]})
        elif name not in texts.values():
            yield name, data


def _with_major_entities(gold: Annotation, top: int) -> Incoming:
    """A few clusters are a cast already, such as one that was exported, and none of it may be lost."""
    counts = Counter(mention.entity for mention in gold.mentions)
    ranked = sorted(gold.entities, key=lambda entity: -counts[entity.id])
    if len(ranked) <= top:
        return Incoming(Work(with_cast(gold, _named_apart(ranked))))
    major = major_entities(gold, top).entities
    cast = _named_apart(major or ranked[:top])
    rest = f", having under {MIN_MENTIONS} mentions each," if 0 < len(major) < top else ""
    remark = f"The {len(cast)} most mentioned of its {len(ranked)} clusters are the cast; the rest{rest} are"
    return Incoming(Work(with_cast(gold, cast)), (f"{remark} “someone else”.",))


def _named_apart(entities: Sequence[Entity]) -> tuple[Entity, ...]:
    """Clusters have no names of their own, and many come to be called `he`."""
    seen: Counter[str] = Counter()
    cast = []
    for entity in entities:
        name = entity.name[:_LONGEST_NAME].strip()
        seen[name.casefold()] += 1
        cast.append(Entity(name if seen[name.casefold()] == 1 else f"{name} ({seen[name.casefold()]})", entity.id))
    return tuple(cast)
