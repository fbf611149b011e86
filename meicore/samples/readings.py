"""What each shipped size of MEIRa makes of the samples, so that they can be linked before any encoder is fetched.

After a change to the weights, to reading or to a sample, write them again: python -m meicore.samples.readings
"""

import shutil
from pathlib import Path

import meicore
from meicore.readings import reading_folder
from meicore.samples import samples
from meicore.story import Story

_SHIPPED = Path(__file__).parent / "read"


def shipped_folder(reader: str, story: Story) -> Path:
    """Where `Model.recall` finds the reading, if this is a sample's text and a shipped model's reader."""
    return reading_folder(_SHIPPED, story, reader)


def regenerate() -> None:
    models = [meicore.load(fast=fast).model for fast in (True, False)]
    shutil.rmtree(_SHIPPED, ignore_errors=True)
    for model in models:
        for sample in samples():
            model.read(sample.story, folder=shipped_folder(model.reader, sample.story))


if __name__ == "__main__":
    regenerate()
