"""Score what another tool wrote: find each gold document in it, move its mentions onto that text, and name them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from meicore.errors import MeiError
from meicore.evaluation.coreference import best_pairing, clusters_of, conll_scores
from meicore.evaluation.corpus import GoldDocument, annotation_files, read_annotations
from meicore.evaluation.errors import classify
from meicore.evaluation.gold import cut_possessive, gold_mentions, standing_mentions
from meicore.evaluation.honesty import origin_caveats
from meicore.evaluation.matching import match_casts
from meicore.evaluation.report import Result
from meicore.evaluation.scores import pair_mentions
from meicore.story import Annotation, Mention, Story
from meicore.text.alignment import Alignment
from meicore.text.ranges import told
from meicore.work import Work

_BEST_CASE = "Each entity was given the cluster that suits it best by the gold, so Macro- and Micro-F1 are a best case."


class Tool(NamedTuple):
    name: str
    version: str | None = None


class _Output(NamedTuple):
    tags: Annotation
    has_cast: bool
    """Otherwise its entities are clusters, which stand for nobody in particular."""


def score_outputs(path: Path, documents: Sequence[GoldDocument], *, by_head: bool = False) -> list[Result]:
    """`path` is a file or a folder, and must have every gold document, so that none that went badly is left out."""
    outputs = [output for file in annotation_files(path) for output in _read(file)]
    by_key = {key(output.tags.story): output for key in (_title, _squeezed) for output in reversed(outputs)}
    tool, results = Tool(str(path), outputs[0].tags.model_version), []
    for document in documents:
        story = document.gold.story
        only = outputs[0] if len(outputs) == len(documents) == 1 else None
        if not (output := by_key.get(_squeezed(story)) or by_key.get(_title(story)) or only):
            raise MeiError(f"{path} has no document with the text or the title of “{story.title}”. Tag that one too.")
        results.append(_score(tool, document, output, by_head=by_head))
    return results


def _read(file: Path) -> list[_Output]:
    content = read_annotations(file)
    if isinstance(content, Work):
        return [_Output(content.annotation, has_cast=True)]
    return [_Output(document, has_cast=False) for document in content]


def _title(story: Story) -> tuple[str, str]:
    return "title", " ".join(story.title.replace("_", " ").casefold().split())


def _squeezed(story: Story) -> tuple[str, str]:
    return "text", "".join(word for part in told(story) for word in story.text[slice(*part)].split())


def _score(tool: Tool, document: GoldDocument, output: _Output, *, by_head: bool) -> Result:
    gold, tags = document.gold, _moved(output.tags, document.gold.story, tool)
    caveats = origin_caveats(tags.model or tool.name, document.work) + ([] if output.has_cast else [_BEST_CASE])
    if len(tags.mentions) < len(output.tags.mentions):
        caveats.append("Some of its mentions are of words that the gold's text lacks, and are left out.")
    mentions = standing_mentions(gold, tags)
    if output.has_cast:
        matches = match_casts((gold.entities, tags.entities), (gold_mentions(gold), mentions))
        ids: Mapping[str | None, str] = {match.second.id: match.first.id for match in matches}
    else:
        ids = _best_clusters(gold, tags, by_head=by_head)
    renamed = tuple(replace(mention, entity=ids.get(mention.entity)) for mention in mentions)
    predicted = Annotation(gold.story, gold.entities, renamed, untagged=tags.untagged)
    coreference = None
    if document.full and not output.has_cast:
        coreference = conll_scores(clusters_of(gold_mentions(document.full)), clusters_of(mentions))
    return Result(document, tool, predicted, by_head, classify(gold, predicted, by_head=by_head), caveats, coreference)


def _moved(tags: Annotation, story: Story, tool: Tool) -> Annotation:
    """Tools tokenise as they please, and some put a closing 's inside a mention."""
    if tags.text == story.text:
        return replace(tags, mentions=tuple(map(cut_possessive, tags.mentions)))
    try:
        alignment = Alignment(tags.text, story.text)
    except MeiError:
        raise MeiError(f"The text in {tool.name} is not that of “{story.title}”. Tag the gold's own text.") from None
    moved = ((mention, alignment.phrase(mention.span)) for mention in tags.mentions)
    mentions = (Mention(*span, story.text[slice(*span)], m.entity, status=m.status) for m, span in moved if span)
    untagged = tuple(filter(None, map(alignment.passage, tags.untagged)))
    return replace(tags, story=story, mentions=tuple(map(cut_possessive, mentions)), untagged=untagged)


def _best_clusters(gold: Annotation, tags: Annotation, *, by_head: bool) -> dict[str | None, str]:
    """The entity of each cluster, one to one, for the highest sum of F1."""
    rows: dict[str | None, int] = {entity.id: at for at, entity in enumerate(gold.entities)}
    columns: dict[str | None, int] = {entity.id: at for at, entity in enumerate(tags.entities)}
    pairs = [pair.entities for pair in pair_mentions(gold, tags, by_head=by_head)]
    wanted, found = Counter(truth for truth, _ in pairs), Counter(guess for _, guess in pairs)
    gains = {
        (rows[truth], columns[guess]): shared / (wanted[truth] + found[guess])
        for (truth, guess), shared in Counter(pairs).items()
        if truth in rows and guess in columns
    }
    return {tags.entities[column].id: gold.entities[row].id for row, column in best_pairing(gains)}
