"""Users' words in a figure, and figures in a page that opens offline."""

import html
from collections.abc import Sequence

import plotly.graph_objects as go

# Plotly draws a fixed text colour, so the page overrides it to follow the reader's light or dark setting.
_STYLE = """
:root { color-scheme: light dark; font-family: system-ui, sans-serif; }
body { max-width: 60rem; margin: 2rem auto; padding: 0 1rem; }
h2 { font-size: 1.1rem; margin: 2rem 0 0; overflow-wrap: anywhere; }
.xtick text, .ytick text, .xtitle, .colorbar text { fill: CanvasText !important; }
"""


def plain(text: str) -> str:
    """Plotly reads tags, links and TeX in its labels. This makes a label show as it was typed."""
    return html.escape(" ".join(text.split()), quote=False).replace("$", "&#36;")


def html_page(title: str, figures: Sequence[tuple[str, go.Figure]]) -> str:
    """A stand-alone page of headed figures, with Plotly's script inside it once."""
    sections = "\n".join(
        f"<h2>{html.escape(heading)}</h2>\n"
        + figure.to_html(full_html=False, include_plotlyjs=index == 0, config={"displaylogo": False})
        for index, (heading, figure) in enumerate(figures)
    )
    return (
        '<!doctype html>\n<html lang="en">\n<head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{html.escape(title)}</title><style>{_STYLE}</style></head>\n"
        f"<body><h1>{html.escape(title)}</h1>\n{sections}\n</body>\n</html>\n"
    )
