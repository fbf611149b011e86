"""Moving a story in and out of the library waits for no library that it does not use."""

import subprocess
import sys

MOVE = """
import sys
from meicore.cli import mei

for arguments in (["import", "Ada.txt"], ["revise", "Ada", "corrected.txt"], ["export", "Ada"]):
    mei(arguments, standalone_mode=False)
assert not {"pandas", "scipy", "spacy", "torch"} & sys.modules.keys()
"""


def test_import_revise_and_export_load_no_heavy_library(tmp_path):
    (tmp_path / "Ada.txt").write_text("Ada ran until she fel.")
    (tmp_path / "corrected.txt").write_text("Ada ran until she fell.")
    moved = subprocess.run([sys.executable, "-c", MOVE], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert moved.returncode == 0, moved.stderr
    assert "until she fell." in moved.stdout
