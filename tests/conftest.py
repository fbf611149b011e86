import pytest
from hypothesis import settings

import meicore

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def mei_home(tmp_path, monkeypatch):
    """Keep every test away from the user's own data folder."""
    home = tmp_path / "mei-home"
    monkeypatch.setenv("MEI_HOME", str(home))
    return home


@pytest.fixture(scope="session")
def tagger():
    """MEIRa-H with the shipped fast weights, loaded once."""
    return meicore.load("meira-h", fast=True)
