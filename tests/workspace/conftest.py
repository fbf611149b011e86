import pytest

from meicore.story import Annotation, Entity, Mention, Story
from meicore.workspace import Workspace


@pytest.fixture
def reopen(tmp_path):
    """Open the same data folder afresh, as after a restart or in another process."""
    opened = []

    def open_workspace(**options):
        opened.append(Workspace(tmp_path, **options))
        return opened[-1]

    yield open_workspace
    for workspace in opened:
        workspace.close()


@pytest.fixture
def workspace(reopen):
    return reopen()


@pytest.fixture
def suggest():
    """Put suggestions, each (start, end, entity), on a desk as a model's run would."""

    def show(desk, *suggestions):
        mentions = tuple(Mention(a, b, desk.story.text[a:b], entity, 0.9) for a, b, entity in suggestions)
        desk.show(Annotation(desk.story, desk.sheet().cast, mentions, model="meira-h", model_version="1"))

    return show


@pytest.fixture
def new_desk(workspace, suggest):
    def make(text, names=("Ada", "Bea"), suggestions=()):
        desk = workspace.desk(workspace.add_story(Story(text)))
        desk.add_entities([Entity(name) for name in names])
        if suggestions:
            suggest(desk, *suggestions)
        return desk

    return make
