import io
import re
from xml.etree import ElementTree

import plotly.graph_objects as go
import pytest
from PIL import Image

from meicore.charts.cells import without_bitmaps
from meicore.charts.export import figure_bytes
from meicore.errors import MeiError

SVG = "{http://www.w3.org/2000/svg}"


def test_plotlys_own_heatmap_comes_out_as_shapes_and_text():
    trace = go.Heatmap(z=[[1, None, 3], [4, 5, 6]], x=["a", "b", "c"], y=["Zoë", "Ada"], texttemplate="%{z:.1f}")
    svg = ElementTree.fromstring(figure_bytes(go.Figure(trace), "svg"))
    assert not list(svg.iter(f"{SVG}image"))
    assert len(svg.findall(".//*[@class='point']")) == 5
    assert {"1.0", "6.0", "a", "c", "Zoë"} <= {"".join(text.itertext()) for text in svg.iter(f"{SVG}text")}


@pytest.mark.parametrize(
    ("x", "lefts", "widths"),
    [
        (None, [-0.5, 0.5], [1, 1]),
        ([10, 30], [0, 20], [20, 20]),
        ([0, 1, 5], [0, 1], [1, 4]),
        (["b", "a"], [-0.5, 0.5], [1, 1]),
    ],
    ids=["numbered", "centres", "edges", "names"],
)
def test_cells_stand_where_the_heatmap_had_them(x, lefts, widths):
    figure = go.Figure(go.Heatmap(z=[[7, 8]], x=x))
    [cells] = without_bitmaps(figure).data
    assert [centre + offset for centre, offset in zip(cells.x, cells.offset, strict=True)] == lefts
    assert (list(cells.width), list(cells.marker.color)) == (widths, [7, 8])
    assert figure.data[0].type == "heatmap"


def test_a_png_is_sharp_and_on_white_whatever_the_page():
    figure = go.Figure(go.Bar(y=[1]), {"width": 200, "height": 100, "template": "plotly_dark"})
    image = Image.open(io.BytesIO(figure_bytes(figure, "png"))).convert("RGBA")
    assert (image.size, image.getpixel((0, 0))) == ((600, 300), (255, 255, 255, 255))


def test_without_chrome_an_image_is_refused_with_the_way_round_and_a_page_is_still_made(monkeypatch, tmp_path):
    monkeypatch.setenv("BROWSER_PATH", str(tmp_path / "no-chrome"))
    figure = go.Figure(go.Bar(y=[1]))
    with pytest.raises(MeiError, match=r"\.html file instead"):
        figure_bytes(figure, "svg")
    page = figure_bytes(figure, "html").decode()
    assert "Save as SVG" in page
    assert not re.search(r"<script[^>]* src=", page)
