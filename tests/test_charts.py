import pandas as pd
import pytest

from meicore.charts.frame import legible
from meicore.charts.presence import dispersion
from meicore.palette import COLOURS


def test_a_crowd_of_strokes_is_thinned_for_the_screen_alone_and_a_lone_one_stays():
    places = [*(("Ada", word) for word in range(20_000)), ("Ada", 150_000), ("Bea", 7)]
    mentions = pd.DataFrame(places, columns=["character", "word"]).assign(mention="she", chapter="One")
    chapters = pd.DataFrame({"first_word": [0], "words": [200_000]})

    ada, bea = dispersion(mentions, chapters, ["Ada", "Bea"], {}, for_screen=True).data
    assert len(ada.x) < 200
    assert (ada.x[-1], ada.customdata[-1], bea.x) == (150_000, 20_000, (7,))
    assert len(dispersion(mentions, chapters, ["Ada"], {}).data[0].x) == 20_001


def luminance(colour):
    channels = zip((0.2126, 0.7152, 0.0722), bytes.fromhex(colour[1:]), strict=True)
    return sum(weight * (channel / 255) ** 2.2 for weight, channel in channels)


@pytest.mark.parametrize("page", ["#ffffff", "#17191c"])
def test_a_stroke_of_any_character_stands_out_from_a_light_page_and_a_dark_one(page):
    for colour in COLOURS:
        darker, lighter = sorted(luminance(each) + 0.05 for each in (legible(colour), page))
        assert lighter / darker > 2.3, colour
