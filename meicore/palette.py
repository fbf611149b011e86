"""The entities' colours, for light and dark pages alike.

They were found by a search for the set whose closest pair is furthest apart, in normal sight and under simulated
protanopia, deuteranopia and tritanopia. `tests/test_palette.py` measures that.
"""

COLOURS = (
    "#d17117 #1882fb #4be3ca #8a415b #cfc32e #7f37b0 #38777b #fea9b5 #ad1b1b #b6cef5 "
    "#6b7049 #b89ef4 #7dab8f #d9354c #4d597d #c9d18e #ce8cba #a4756c #7b7db9 #aaa162"
).split()
OUTSIDER = "#8a8a8a"


def colour_of(number: int, chosen: int | None) -> str:
    """Of the entity with this number on the desk, from 1, unless a place in the palette was chosen for it."""
    return COLOURS[(number - 1 if chosen is None else chosen) % len(COLOURS)]
