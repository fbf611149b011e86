"""A network of characters as GEXF, which Gephi opens."""

import io
import re
from collections.abc import Mapping

import networkx as nx
import pandas as pd

from meicore.formats.files import printable

_NOT_XML = re.compile("[\ud800-\udfff\ufffe\uffff]")
_RADIUS, _SMALLEST, _LARGEST = 300, 10, 40


def dumps(
    characters: pd.DataFrame, ties: pd.DataFrame, colours: Mapping[str, str] | None = None, name: str = ""
) -> str:
    """Takes the frames of `appearances` and `network`, and colours as `#rrggbb`. Nodes come sized, in a circle."""
    graph: nx.Graph[int] = nx.Graph(name=name)
    numbers = {character: number for number, character in enumerate(characters["character"])}
    places, most = nx.circular_layout(list(numbers.values()), _RADIUS), max([1, *characters["mentions"]])
    for (character, number), mentions in zip(numbers.items(), characters["mentions"].tolist(), strict=True):
        x, y = places[number].tolist()
        red, green, blue = bytes.fromhex((colours or {}).get(character, "#808080")[1:])
        look = {
            "size": _SMALLEST + (_LARGEST - _SMALLEST) * (mentions / most) ** 0.5,
            "position": {"x": x, "y": y, "z": 0},
            "color": {"r": red, "g": green, "b": blue},
        }
        label = _NOT_XML.sub("\N{REPLACEMENT CHARACTER}", printable(" ".join(character.split())))
        graph.add_node(number, label=label, mentions=mentions, viz=look)
    graph.add_weighted_edges_from((numbers[t.source], numbers[t.target], float(t.weight)) for t in ties.itertuples())
    output = io.BytesIO()
    nx.write_gexf(graph, output)
    return output.getvalue().decode()
