"""Train the referee on readings of passages that the network never saw, so that it learns how far to trust them."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import nll_loss

from meicore.evaluation.gold import closest_span
from meicore.formats.naming import designative_phrase
from meicore.meira.claims import LIKELY, Claim, Claims, stake_claims
from meicore.meira.contenders import Contenders
from meicore.meira.described import described_entities
from meicore.meira.document import Document, prepare
from meicore.meira.encoder import Encoder
from meicore.meira.fixed import NOBODY
from meicore.meira.graph import build_graph
from meicore.meira.network import Network
from meicore.meira.nodes import SPEAKER, head_word
from meicore.meira.reader import read
from meicore.meira.reading import MeiraReading
from meicore.meira.referee import Case, Referee
from meicore.meira.roster import Roster
from meicore.model import Progress
from meicore.story import Entity, Story
from meicore.training.corpora import Example
from meicore.training.loop import Stage, fit
from meicore.training.targets import UNKNOWN, make_targets

_CANDIDATES, _LARGEST_CAST, _FEWEST_MENTIONS = 10, 7, 3


@dataclass(frozen=True)
class Hearing:
    example: Example
    reading: MeiraReading
    roster: Roster
    described: list[Entity]
    clusters: Tensor
    """Each node's gold cluster."""

    @property
    def name(self) -> str:
        return self.example.name


def fit_referee(
    referee: Referee, network: Network, encoder: Encoder, examples: Sequence[Example], stage: Stage, progress: Progress
) -> None:
    hearings = []
    for done, example in enumerate(examples):
        progress("Reading the held-out passages", done, len(examples))
        story = Story(example.text)
        hearings.append(make_hearing(example, prepare(story, encoder.tokenizer), read(story, encoder, network)))
    progress("Reading the held-out passages", len(examples), len(examples))
    network.cpu()
    fit(referee, hearings, lambda hearing: hearing_losses(referee, network, hearing), stage, progress)


def make_hearing(example: Example, document: Document, reading: MeiraReading) -> Hearing:
    """A span with the right head word counts as right: its edges are the proposer's business."""
    targets, nodes = make_targets(example, document), reading.nodes
    clusters = targets.clusters(nodes)
    by_head = {head_word(document, *span): cluster for span, cluster in targets.cluster_of.items()}
    for node in ((clusters >= len(example.clusters)) & (nodes.kind != SPEAKER)).nonzero()[:, 0].tolist():
        head = head_word(document, int(nodes.first[node]), int(nodes.last[node]))
        clusters[node] = by_head.get(head, int(clusters[node]))
    roster = Roster(reading)
    return Hearing(example, reading, roster, list(described_entities(reading, roster)), clusters)


def hearing_losses(referee: Referee, network: Network, hearing: Hearing) -> dict[str, Tensor]:
    """Link a random cast, typed or pinned, sometimes with corrections or a settled opening."""
    reading, cast = hearing.reading, _random_cast(hearing.example)
    described = [entity for entity in hearing.described if random.random() < 0.8]
    claims = stake_claims(reading, hearing.roster, cast, described=described)
    column_of, mergers = _identify_rivals(hearing.clusters, claims, [int(entity.id) for entity in cast])
    if random.random() < 0.5:  # as in the second linking
        claims = claims.merged(mergers)
    rows = _random_passage(len(reading))
    clusters = hearing.clusters[rows]
    right = torch.tensor([column_of.get(cluster, NOBODY) for cluster in clusters.tolist()], dtype=torch.long)
    settled = random.randrange(min(120, len(right) // 3) + 1) if rows.start else 0
    odds = torch.rand(settled) + 0.6 * (clusters[:settled] != UNKNOWN) - 0.2
    graph = build_graph(reading, rows)
    hybrid = random.random() < 0.65
    case, columns = Contenders(reading, claims).case(rows, right[:settled], odds, hybrid=hybrid)
    truth = torch.cat([right[:, None] == columns, torch.ones(len(right), 1)], 1).argmax(1)
    truth[(clusters == UNKNOWN) | case.claims[..., Claim.FIXED].any(1)] = UNKNOWN
    if random.random() < 0.35:
        _correct(case, truth, referee(network, graph, case)[-1].argmax(1), columns < len(cast))
    rounds = referee(network, graph, case)
    return {
        f"round {number}": nll_loss(scores, truth, ignore_index=UNKNOWN, reduction="sum") / (len(right) + 100)
        for number, scores in enumerate(rounds, 1)
    }


def _random_passage(size: int) -> slice:
    """All of it, as in a short story; its later part, as in a novel; or a few lines, as someone trying the product."""
    kind = random.random()
    if kind < 0.2:
        return slice(0, min(size, random.randint(5, 80)))
    return slice(random.randint(0, size * 2 // 3) if kind < 0.55 else 0, size)


def _random_cast(example: Example) -> list[Entity]:
    largest = sorted(range(len(example.clusters)), key=lambda number: -len(example.clusters[number]))[:_CANDIDATES]
    recurring = [number for number in largest if len(example.clusters[number]) >= _FEWEST_MENTIONS]
    pinned = random.random() < 0.5
    cast = {}
    for number in random.sample(recurring, min(len(recurring), random.randint(1, _LARGEST_CAST))):
        wordings = {span: example.text[span.start : span.end] for span in example.clusters[number]}
        name = designative_phrase(list(wordings.values()))
        cast[name.casefold()] = Entity(name, str(number), pins=(closest_span(name, wordings),) if pinned else ())
    return list(cast.values())


@torch.no_grad()
def _correct(case: Case, truth: Tensor, verdicts: Tensor, in_cast: Tensor) -> None:
    """Decide nodes as an annotator would: a few that are wrong, or everything up to one that is."""
    nobody = len(in_cast)
    as_tag = torch.cat([torch.where(in_cast, torch.arange(nobody), nobody), torch.tensor([nobody])])
    wrong = ((truth != UNKNOWN) & (as_tag[truth] != as_tag[verdicts])).nonzero()[:, 0].tolist()
    if not wrong:
        return
    chosen = random.sample(wrong, min(len(wrong), random.randint(1, 12)))
    if random.random() < 0.4:
        last = min(chosen)
        chosen = [*((truth != UNKNOWN) & (as_tag[truth] != nobody))[:last].nonzero()[:, 0].tolist(), last]
    case.claims[chosen, as_tag[truth[chosen]], Claim.FIXED] = 1
    truth[chosen] = UNKNOWN


def _identify_rivals(clusters: Tensor, claims: Claims, cast: list[int]) -> tuple[dict[int, int], dict[int, int]]:
    """A rival stands for the cluster of most of its names, unless a cast member or a larger rival does.

    returns: each cluster's column, and the column that each of the other rivals ought to join
    """
    seeds = claims.rows[(claims.rows[:, 2] <= LIKELY) & (claims.rows[:, 1] >= len(cast))]
    column_of = {cluster: column for column, cluster in enumerate(cast)}
    votes = Counter(zip(seeds[:, 1].tolist(), clusters[seeds[:, 0]].tolist(), strict=True))
    mergers: dict[int, int] = {}
    for (column, cluster), _ in votes.most_common():
        if column not in mergers:
            mergers[column] = column_of.setdefault(cluster, column)
    return column_of, mergers
