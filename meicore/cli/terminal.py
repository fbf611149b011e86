"""A tagged story for a person to read in a terminal."""

from rich.console import Console
from rich.text import Text

from meicore.formats.files import printable
from meicore.highlights import Piece, legend, pieces
from meicore.story import Annotation

# The terminal's own colours, which suit its background.
_COLOURS = ("cyan", "magenta", "green", "yellow", "blue", "red")
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def show_highlighted(result: Annotation) -> None:
    """The cast comes last, where a long story does not scroll it away."""
    console = Console(soft_wrap=True)
    lowered = console.encoding.startswith("utf")

    def styled(piece: Piece) -> Text:
        colour = _COLOURS[(piece.entity - 1) % len(_COLOURS)] if piece.entity else None
        numbers = ",".join(map(str, piece.ends))
        label = numbers.translate(_SUBSCRIPTS) if lowered or not numbers else f"[{numbers}]"
        text = printable(piece.text).encode(console.encoding, "replace").decode(console.encoding)
        return Text.assemble((text, f"underline {colour}" if colour else ""), (label, "dim"))

    console.print(Text().join(map(styled, pieces(result, 0, len(result.text)))), end="\n\n")
    console.print(Text("   ").join(styled(name) + f" {count:,}" for name, count in legend(result)))
