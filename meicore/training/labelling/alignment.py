"""Find where the mentions of a written line stand in its sentence."""

import re
from collections.abc import Callable

from meicore.errors import MeiError
from meicore.story import Span
from meicore.training.labelling.notation import ATOM, Line, Link, Step
from meicore.training.labelling.passage import Passage

Route = tuple[int, ...]
"""The index of the atom that each step takes."""


def align(line: Line, passage: Passage, sentence: Span, following: Span) -> list[Span]:
    """A span for each bracket. One may run into the `following` sentence, as a full stop may not end a sentence."""
    if not line.steps:
        return []
    attempts: list[tuple[int, Callable[[str], str]]] = [
        (sentence.end, str),
        (sentence.end, str.casefold),
        (following.end, str.casefold),
    ]
    for end, fold in attempts:
        atoms = list(ATOM.finditer(passage.text, sentence.start, end))
        places = [_places(step, atoms, sentence, fold) for step in line.steps]
        earliest, latest = (_best_route(line.steps, places, direction) for direction in (1, -1))
        if len(earliest) == len(line.steps):
            return _unambiguous(_spans(line, earliest, atoms, passage), _spans(line, latest, atoms, passage), passage)
    stuck = " ".join(step.word for step in line.steps[max(len(earliest) - 2, 0) : len(earliest) + 1])
    raise MeiError(f"cannot place the last word of `{stuck}`; check number, order and wording")


def in_context(span: Span, passage: Passage) -> str:
    before = passage.wording(Span(max(span.start - 18, 0), span.start))
    return f"{before} [{passage.wording(span)}] {passage.wording(Span(span.end, span.end + 14))}"


def _places(step: Step, atoms: list[re.Match[str]], sentence: Span, fold: Callable[[str], str]) -> list[int]:
    return [
        index
        for index, atom in enumerate(atoms)
        if fold(atom[0]) == fold(step.word) and not (step.opens_outermost and atom.start() >= sentence.end)
    ]


def _best_route(steps: list[Step], places: list[list[int]], direction: int) -> Route:
    """The route with fewest gaps beside context words; ties go to the earliest, or with -1 the latest.

    It stops short at a step that has no place.
    """

    def rank(option: tuple[int, Route]) -> tuple[int, int]:
        return option[0], direction * sum(option[1])

    routes: list[tuple[int, Route]] = [(0, (place,)) for place in places[0]]
    for step, candidates in zip(steps[1:], places[1:], strict=True):
        longer = [min(options, key=rank) for place in candidates if (options := _extend(routes, place, step.link))]
        if not longer:
            break
        routes = longer
    return min(routes, key=rank)[1] if routes else ()


def _extend(routes: list[tuple[int, Route]], place: int, link: Link) -> list[tuple[int, Route]]:
    return [
        (gaps + (link is Link.ADJACENT_IF_POSSIBLE and place > route[-1] + 1), (*route, place))
        for gaps, route in routes
        if (place == route[-1] + 1 if link is Link.ADJACENT else place > route[-1])
    ]


def _spans(line: Line, route: Route, atoms: list[re.Match[str]], passage: Passage) -> list[Span]:
    spans = [Span(atoms[route[first]].start(), atoms[route[last]].end()) for first, last, _ in line.brackets]
    return [passage.words.characters(*passage.words.covering(span)) for span in spans]


def _unambiguous(earliest: list[Span], latest: list[Span], passage: Passage) -> list[Span]:
    doubts = [
        f"`{in_context(early, passage)}` or `{in_context(late, passage)}`"
        for early, late in zip(earliest, latest, strict=True)
        if early != late
    ]
    if doubts:
        raise MeiError(f"ambiguous, so add a context word or the missing mention: {'; '.join(doubts)}")
    return earliest
