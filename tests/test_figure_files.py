import io
import re

import plotly.graph_objects as go
import pytest
from PIL import Image

from meicore.charts.export import figure_bytes
from meicore.errors import MeiError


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
