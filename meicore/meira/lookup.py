"""Find the names or descriptions in a story that a typed phrase means. It need not stand there as typed."""

from rapidfuzz import fuzz, process

from meicore.meira.roster import Roster
from meicore.text.names import DETERMINERS, Likeness, Name, core_of, parse_name, typed_name, words_of
from meicore.text.pronouns import Pronoun, pronoun_of

Wording = tuple[str, ...]
_RANKS = frozenset("eldest elder oldest youngest younger first second third".split())
_CLOSE_SPELLING, _SAME_SPELLING = 84, 90


def look_up(roster: Roster, phrase: str) -> tuple[list[Name], list[Wording]]:
    """The phrase itself, give or take letter case and articles."""
    name, words = parse_name(phrase, any_case=True), _words(phrase)
    descriptions = _same_description(roster, words) if words else []
    if name is None or name not in roster.named:
        return [], descriptions
    unnamed = [wording for wording in descriptions if not set(roster.named[name]).issuperset(roster.described[wording])]
    if typed_name(phrase) is None and unnamed == descriptions:
        return [], descriptions
    # Only their wording tells `Old Tom` from `Young Tom`.
    is_qualified = len(set(words) - DETERMINERS - {"of"}) > len(name.parts) + bool(name.title)
    return [name], descriptions if is_qualified else unnamed


def guess(roster: Roster, phrase: str) -> tuple[list[Name], list[Wording]]:
    """The nearest thing to a phrase that is not in the story, if anything is near."""
    name, words = typed_name(phrase), _words(phrase)
    names = _nearest_names(roster, name) if name and words else []
    return names, _nearest_description(roster, words) if words and not names else []


def _words(phrase: str) -> Wording:
    """A pronoun picks out nobody."""
    return tuple(words_of(phrase.casefold())) if pronoun_of(phrase.strip()) == Pronoun.NONE else ()


def _same_description(roster: Roster, words: Wording) -> list[Wording]:
    """`the cat` is also `a cat` and `cat`, but `his wife` is not `my wife` unless the story has nothing nearer."""
    bare = words[1:] if words[0] in DETERMINERS and len(words) > 1 else words
    articles = [(*article, *bare) for article in (("the",), ("a",), ("an",), ())]
    possessed = [(determiner, *bare) for determiner in sorted(DETERMINERS)]
    for wordings in (articles if words in articles else [words], articles, possessed):
        if found := [wording for wording in wordings if wording in roster.described]:
            return found
    return []


def _nearest_names(roster: Roster, typed: Name) -> list[Name]:
    """Fuller or shorter forms of the name, or else another spelling, or else a pet name."""
    commonest_first = sorted(roster.named, key=lambda name: -len(roster.named[name]))
    alike = {name: roster.likeness(typed, name) for name in commonest_first}
    if variants := _variants(roster, typed, alike):
        return variants
    titled_alike = [name for name in alike if name.title == typed.title or not typed.title]
    spellings = {name: "".join(name.parts) for name in titled_alike}
    best = process.extractOne("".join(typed.parts), spellings, scorer=fuzz.ratio, score_cutoff=_CLOSE_SPELLING)
    if best and (alike[best[2]] != Likeness.CLASH or best[1] > _SAME_SPELLING):
        return [best[2]]
    return [name for name in titled_alike if alike[name] == Likeness.SIMILAR and name.parts != typed.parts[-1:]][:1]


def _variants(roster: Roster, typed: Name, alike: dict[Name, Likeness]) -> list[Name]:
    """`Charles Bingley` is both `Charles` and `Mr. Bingley`, but `Bea Vale` is not the `Miss Vale` who is Ada."""
    found = [name for name in alike if alike[name] == Likeness.VARIANT or typed == name._replace(title="")]
    if len(typed.parts) == 1:
        return found[:1]
    given = [name for name in found if name.parts[0] == typed.parts[0] and name.title in ("", "miss", typed.title)][:1]
    surnamed = [
        name
        for name in found
        if name.parts[-1] == typed.parts[-1]
        and all(alike[other] != Likeness.CLASH for other in roster.relatives[name])
        and all(roster.likeness(name, other) != Likeness.CLASH for other in given)
    ]
    return given + surnamed[:1] or [name for name in found if name.parts[0] == typed.parts[0]][:1]


def _nearest_description(roster: Roster, words: Wording) -> list[Wording]:
    """`the old miller` finds `the miller`, and `youngest princess` finds `the youngest daughter`."""
    typed, head = set(words) - DETERMINERS, core_of(list(words))[-1]
    named = {node for nodes in roster.named.values() for node in nodes}

    def closeness(wording: Wording) -> tuple[float, int]:
        core = core_of(list(wording))
        theirs = set(core) - DETERMINERS
        same_head = core[-1] == head and (typed <= set(wording) or theirs <= typed)
        fits = (same_head or bool(typed & theirs & _RANKS)) and roster.described[wording][0] not in named
        return len(typed & theirs) / len(typed | theirs) if fits and typed else 0, len(roster.described[wording])

    best = max(filter(None, roster.described), key=closeness, default=None)
    return [best] if best and closeness(best)[0] > 0 else []
