"""Characters, or what they are called, through a book."""

from collections.abc import Sequence
from math import ceil

import pandas as pd
import plotly.graph_objects as go

from meicore.charts.frame import FONT_SIZE, INK, RULE, Colours, in_rows, label, legible
from meicore.charts.page import plain

_MOST_TICKS, _FEW_ROWS = 16, 6
_PLACES_ON_SCREEN = 1_500
_CROWD = 1_000
"""With more mentions than this in a row, strokes are thinner, or they would run together."""
# In rows, which run downwards from the middle of the first.
_FOOT, _TALLEST_BAR = 0.45, 0.86
_MEASURES = {"mentions": "Mentions", "per_thousand_words": "Mentions per thousand words"}


def dispersion(
    mentions: pd.DataFrame,
    chapters: pd.DataFrame,
    rows: Sequence[str],
    colours: Colours,
    by: str = "character",
    *,
    for_screen: bool = False,
) -> go.Figure:
    """A stroke for each mention, in the row that its column `by` names. Its custom data is the mention's index.

    A browser takes seconds over a novel's strokes, so `for_screen` leaves out those that would cover one another.
    """
    figure, height = go.Figure(), 46 if len(rows) <= _FEW_ROWS else 32
    thin = 1.1 if for_screen else 0.5
    width = thin if mentions[by].value_counts().max() > _CROWD else 1.8
    if for_screen:
        places = mentions["word"] // max(1, chapters["words"].sum() // _PLACES_ON_SCREEN)
        mentions = mentions.groupby([by, places]).head(1)
    for row, name in enumerate(rows):
        own, colour = mentions[mentions[by] == name], legible(colours.get(name, INK))
        stroke = {"symbol": "line-ns", "size": height // 2, "line": {"width": width, "color": colour}}
        figure.add_scatter(
            x=own["word"].tolist(),
            y=[row] * len(own),
            customdata=own.index.tolist(),
            hovertext=[f"{label(m.mention)}<br>{plain(m.chapter)}" for m in own.itertuples()],
            hoverinfo="text",
            mode="markers",
            marker=stroke | {"color": colour},
            unselected_marker_opacity=1,
        )
    first, last = chapters.iloc[0], chapters.iloc[-1]
    figure.update_xaxes(range=[first.first_word - 0.5, last.first_word + last.words], showgrid=False)
    if len(chapters) == 1:
        figure.update_xaxes(title_text="Words from the start")
    else:
        ticks = _ticked(chapters)
        middles = (ticks["first_word"] + ticks["words"] / 2).tolist()
        figure.update_xaxes(title_text="Chapter", tickvals=middles, ticktext=_tick_labels(ticks))
        band = {"type": "rect", "yref": "paper", "y0": 0, "y1": 1, "line_width": 0, "layer": "below"}
        band |= {"fillcolor": RULE, "opacity": 0.35}
        shaded = chapters.iloc[1::2].itertuples()
        figure.update_layout(shapes=[band | {"x0": c.first_word, "x1": c.first_word + c.words} for c in shaded])
    return in_rows(figure, rows, height)


def per_chapter(counts: pd.DataFrame, measure: str, colours: Colours) -> go.Figure:
    """A strip of bars for each character, all to one scale, from `by_chapter`. A bar's custom data is its index."""
    names, figure = counts["character"].unique().tolist(), go.Figure()
    tallest = float(counts[measure].max()) or 1
    for row, name in enumerate(names):
        own = counts[counts["character"] == name]
        figure.add_bar(
            x=own["chapter_number"].tolist(),
            y=(-_TALLEST_BAR * own[measure] / tallest).tolist(),
            base=row + _FOOT,
            customdata=own.index.tolist(),
            hovertext=[
                f"<b>{plain(name)}</b>, {plain(c.chapter)}<br>{c.mentions:,} mentions<br>"
                f"{c.per_thousand_words:.1f} per thousand words"
                for c in own.itertuples()
            ],
            hoverinfo="text",
            marker_color=colours.get(name, INK),
            marker_line_width=0,
        )
    in_rows(figure, names, 68 if len(names) <= _FEW_ROWS else 44)
    across = {"xref": "paper", "x0": 0, "x1": 1, "type": "line", "line": {"width": 1, "color": RULE}}
    marked = float(f"{0.7 * tallest:.1g}")
    levels = [(row + _FOOT - _TALLEST_BAR * at / tallest, at) for row in range(len(names)) for at in (0, marked)]
    scale = {"xref": "paper", "x": 1, "xanchor": "left", "showarrow": False, "font_size": FONT_SIZE - 3}
    ticks = _ticked(counts.drop_duplicates("chapter_number"))
    figure.update_xaxes(tickvals=ticks["chapter_number"].tolist(), ticktext=_tick_labels(ticks))
    figure.update_xaxes(title_text=f"{_MEASURES[measure]}, by chapter", showgrid=False)
    return figure.update_layout(
        barmode="overlay",
        margin_r=44,
        shapes=[across | {"y0": y, "y1": y, "layer": "below"} for y, _ in levels],
        annotations=[scale | {"y": y, "text": f"{value:g}"} for y, value in levels],
    )


def _tick_labels(chapters: pd.DataFrame) -> list[str]:
    return [plain(name) for name in chapters["chapter_label"]]


def _ticked(chapters: pd.DataFrame) -> pd.DataFrame:
    least = ceil(len(chapters) / _MOST_TICKS)
    step = least if least <= 2 else 5 * ceil(least / 5)
    return chapters[(chapters["chapter_number"] % step == 0) | (chapters["chapter_number"] == 1)]
