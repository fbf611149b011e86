"""Two stories written for this project, with model-labelled gold under LitBank's conventions."""

from importlib.resources import files

from meicore.formats import json
from meicore.story import Annotation


def samples() -> list[Annotation]:
    """Every sample, reviewed throughout, the shortest first."""
    found = (json.loads(file.read_bytes()) for file in files(__name__).iterdir() if file.name.endswith(".json"))
    return sorted(found, key=lambda sample: len(sample.text))
