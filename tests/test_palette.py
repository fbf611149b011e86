from itertools import combinations

import pytest
from coloraide import Color

from meicore.palette import COLOURS, OUTSIDER


@pytest.mark.parametrize(("sight", "least"), [(None, 13), ("protan", 8.9), ("deutan", 8.9), ("tritan", 8.9)])
def test_twenty_colours_and_the_grey_stay_apart_for_colour_blind_readers(sight, least):
    seen = [Color(code).filter(sight).clip() if sight else Color(code) for code in [*COLOURS, OUTSIDER]]
    assert len(COLOURS) == 20
    assert min(one.delta_e(other, method="2000") for one, other in combinations(seen, 2)) > least
