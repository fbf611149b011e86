"""Users' words in a figure, and figures on white paper: alone, or in a page that opens offline."""

import html
from collections.abc import Sequence

import plotly.graph_objects as go

PNG_SCALE = 3
_WIDTH, _HEIGHT = 900, 500
_STYLE = """
body { max-width: 88rem; margin: 2rem auto; padding: 0 1rem; font-family: system-ui, sans-serif; color: #26231f; }
h1 { font-size: 1.5rem; overflow-wrap: anywhere; }
h2 { font-size: 1.1rem; margin: 2rem 0 0; overflow-wrap: anywhere; }
button { margin-right: 0.4rem; padding: 0.25rem 0.7rem; font: inherit; font-size: 0.85rem; cursor: pointer; }
"""
_SAVING = f"""
for (const button of document.querySelectorAll("button[value]")) {{
  const chart = button.closest("section").querySelector(".plotly-graph-div"), format = button.value;
  const scale = format === "png" ? {PNG_SCALE} : 1;
  button.onclick = () => Plotly.downloadImage(chart, {{format, scale, width: null, height: null, filename: "figure"}});
}}
"""


def plain(text: str) -> str:
    """Plotly reads tags, links and TeX in its labels. This makes a label show as it was typed."""
    return html.escape(" ".join(text.split()), quote=False).replace("$", "&#36;")


def on_paper(figure: go.Figure) -> go.Figure:
    """A copy of a fixed size, in ink on white, whatever the theme of the page that it came from."""
    copy = go.Figure(figure)
    copy.layout.template = "plotly_white"
    return copy.update_layout(
        width=figure.layout.width or _WIDTH,
        height=figure.layout.height or _HEIGHT,
        paper_bgcolor="white",
        plot_bgcolor="white",
        font={"family": "Helvetica, Arial, sans-serif", "color": "#26231f"},
    )


def html_page(title: str, figures: Sequence[tuple[str, go.Figure]]) -> str:
    """A stand-alone page of headed figures, with Plotly's script inside it once. It can save each as SVG or PNG."""
    sections = "\n".join(_section(*headed, with_script=index == 0) for index, headed in enumerate(figures))
    # A lone figure that bears the title need not have it twice.
    heading = "" if figures[0][1].layout.title.text == plain(title) else f"<h1>{html.escape(title)}</h1>"
    return (
        '<!doctype html>\n<html lang="en">\n<head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{html.escape(title)}</title><style>{_STYLE}</style></head>\n"
        f"<body>{heading}\n{sections}\n<script>{_SAVING}</script></body>\n</html>\n"
    )


def _section(heading: str, figure: go.Figure, *, with_script: bool) -> str:
    paper = on_paper(figure)
    widest, paper.layout.width = paper.layout.width, None
    # One button of Plotly's own bar would upload the chart, with the names in it.
    chart = paper.to_html(full_html=False, include_plotlyjs=with_script, config={"displayModeBar": False})
    buttons = '<button value="svg">Save as SVG</button><button value="png">Save as PNG</button>'
    title = f"<h2>{html.escape(heading)}</h2>" if heading else ""
    return f'<section style="max-width: {widest}px">{title}\n{chart}{buttons}</section>'
