"""Find the names or descriptions in a story that a typed phrase means. It need not stand there as typed."""

from rapidfuzz import fuzz, process

from meicore.meira.roster import Roster
from meicore.text.names import Likeness, Name, core_of, parse_name, words_of
from meicore.text.pronouns import Pronoun, pronoun_of

Wording = tuple[str, ...]
DETERMINERS = frozenset("the a an this that my our your thy his her their its".split())
_RANKS = frozenset("eldest elder oldest youngest younger first second third".split())
_CLOSE_SPELLING = 84


def look_up(roster: Roster, phrase: str) -> tuple[list[Name], list[Wording]]:
    """The phrase itself, give or take letter case and articles."""
    name, words = parse_name(phrase, any_case=True), _words(phrase)
    descriptions = _same_description(roster, words) if words else []
    if name is None or name not in roster.named:
        return [], descriptions
    named = set(roster.named[name])
    return [name], [wording for wording in descriptions if not named.issuperset(roster.described[wording])]


def guess(roster: Roster, phrase: str) -> tuple[list[Name], list[Wording]]:
    """The nearest thing to a phrase that is not in the story, if anything is near."""
    name, words = parse_name(phrase, any_case=True), _words(phrase)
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
    """A fuller or shorter form of the name, or else another spelling, or else a pet name."""
    alike = {name: roster.likeness(typed, name) for name in roster.named}

    def preference(name: Name) -> tuple[bool, int]:
        """A given name settles who is meant, and a bare surname does not."""
        return name.parts[0] == typed.parts[0], len(roster.named[name])

    if variants := [name for name in alike if alike[name] == Likeness.VARIANT]:
        return [max(variants, key=preference)]
    spellings = {name: "".join(name.parts) for name in alike if name.title == typed.title or not typed.title}
    best = process.extractOne("".join(typed.parts), spellings, scorer=fuzz.ratio, score_cutoff=_CLOSE_SPELLING)
    if best and (alike[best[2]] != Likeness.CLASH or best[1] > 90):
        return [best[2]]
    similar = [
        name for name in alike if alike[name] == Likeness.SIMILAR and (name.title == typed.title or not typed.title)
    ]
    return [max(similar, key=preference)] if similar else []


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
