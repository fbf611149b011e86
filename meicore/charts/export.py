"""Any figure as a file, with no network."""

import html
from typing import Any, Literal

import plotly.graph_objects as go

from meicore.charts.page import PNG_SCALE, html_page, on_paper
from meicore.errors import MeiError

ImageFormat = Literal["svg", "png"]
FigureFormat = Literal["svg", "png", "html"]


def figure_bytes(figure: go.Figure, format_: FigureFormat) -> bytes:
    """SVG and PNG are drawn by a browser of Chrome's family, which takes a few seconds."""
    if format_ == "html":
        title = html.unescape(figure.layout.title.text or "Figure")
        return html_page(title, [("", figure)]).encode()
    import kaleido
    from choreographer.errors import BrowserFailedError, ChromeNotFoundError

    try:
        # Left to itself, Kaleido fetches MathJax. Plotly's script it takes from the installed package.
        return bytes(kaleido.calc_fig_sync(*image_order(figure, format_), kopts={"mathjax": False}))
    except (ChromeNotFoundError, BrowserFailedError) as error:
        raise MeiError(
            f"{format_.upper()} is drawn by Chrome, Chromium, Edge or Brave, and none could be started. Install one, "
            "or write an .html file instead: any browser can open it, and save the figure as SVG or PNG."
        ) from error


def image_order(figure: go.Figure, format_: ImageFormat) -> tuple[go.Figure, dict[str, Any]]:
    """The figure and the options from which Plotly's script draws the image, in whichever browser."""
    drawn = on_paper(figure)
    scale = PNG_SCALE if format_ == "png" else 1
    return drawn, {"format": format_, "width": drawn.layout.width, "height": drawn.layout.height, "scale": scale}
