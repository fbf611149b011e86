"""Once a data folder knows its models, the pages that speak of them are drawn without torch."""

import subprocess
import sys
from contextlib import closing

from meicore.paths import app_folder, data_home
from meicore.story import Story
from meicore.workspace import Workspace

DRAW = """
import sys
from streamlit.testing.v1 import AppTest

for page in sys.argv[1:]:
    drawn = AppTest.from_file(page, default_timeout=300).run()
    assert not drawn.exception, drawn.exception
    [size] = [radio for radio in drawn.radio if radio.options == ["Accurate", "Fast"]]
    assert all(time.startswith(("about", "a moment")) for time in size.proto.captions), size.proto
assert "torch" not in sys.modules
"""


def test_the_desk_and_settings_give_times_and_device_without_importing_torch():
    with closing(Workspace(data_home())) as workspace:
        workspace.add_story(Story("Ada ran. She hid. " * 2000))
        workspace.models.survey().wait()
    pages = [app_folder() / "pages" / name for name in ("annotate.py", "settings.py")]
    drawn = subprocess.run([sys.executable, "-c", DRAW, *pages], capture_output=True, text=True, check=False)
    assert drawn.returncode == 0, drawn.stderr
