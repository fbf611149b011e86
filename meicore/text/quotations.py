"""Find direct speech, in double or single quotation marks. `split_words` has given marks to speech after a dash."""

from typing import NamedTuple

from meicore.text.words import Words

_ELISIONS = frozenset(
    "Tis Twas tis twas twere twill twould em im er ere ee un ud ll ave ad e n s ow ome cause bout twixt neath".split()
)
_LEADS_IN = frozenset({"--", "(", "[", ":"})


class Quotation(NamedTuple):
    """Word indices, inclusive, with the marks. A speech that runs over paragraphs is one quotation."""

    first: int
    last: int


def find_quotations(words: Words) -> list[Quotation]:
    """The outermost quotations, in whichever mark covers more of the text."""
    doubles, singles = _quoted_with('"', words), _quoted_with("'", words)
    return singles if _closed_length(singles, "'", words) > _closed_length(doubles, '"', words) else doubles


def unify_quotations(words: Words) -> list[Quotation]:
    """Find the quotations, and reset those in single marks as double: `'Say "no",'` becomes `"Say 'no',"`."""
    quotations, forms, paragraph_starts = find_quotations(words), words.forms, set(words.paragraph_starts)
    for first, last in (quotation for quotation in quotations if forms[quotation.first] == "'"):
        for index in range(first, last + 1):
            if forms[index] == '"':
                forms[index] = "'"
            elif forms[index] == "'" and (index in (first, last) or index in paragraph_starts):
                forms[index] = '"'
    return quotations


def _closed_length(quotations: list[Quotation], mark: str, words: Words) -> int:
    return sum(last - first for first, last in quotations if words.forms[last] == mark)


def _quoted_with(mark: str, words: Words) -> list[Quotation]:
    quotations = []
    paragraph_starts = set(words.paragraph_starts)
    opened: int | None = None
    for index, form in enumerate(words.forms):
        if opened is not None and index in paragraph_starts and form != mark:
            quotations.append(Quotation(opened, index - 1))
            opened = None
        if form != mark:
            continue
        if opened is None:
            opened = index if _opens(words, index) else None
        elif index not in paragraph_starts and _closes(words, index):
            quotations.append(Quotation(opened, index))
            opened = None
    return quotations if opened is None else [*quotations, Quotation(opened, len(words) - 1)]


def _opens(words: Words, index: int) -> bool:
    if index + 1 == len(words) or (words.touches_previous(index) and words.forms[index - 1] not in _LEADS_IN):
        return False
    if words.forms[index] == '"':
        return True
    return words.touches_previous(index + 1) and words.forms[index + 1] not in _ELISIONS


def _closes(words: Words, index: int) -> bool:
    before = words.forms[index - 1]
    word_follows = words.touches_previous(index + 1) and words.forms[index + 1][0].isalnum()
    if word_follows and (not words.touches_previous(index) or before in _LEADS_IN):
        return False
    if words.forms[index] == '"' or not before[-1].isalnum():
        return True
    # An apostrophe ends `the twins'`, `goin'` and `o'` without ending the speech.
    looks_elided = before.endswith(("s", "in")) or len(before) <= 2
    punctuation_follows = index + 1 == len(words) or words.forms[index + 1] in {"--", ")", ";"}
    return punctuation_follows or not looks_elided
