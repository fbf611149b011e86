"""The rules of docs/architecture.md on who imports whom. Imports inside functions count too."""

import ast
from functools import cache
from importlib.util import resolve_name
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parent.parent
FRONT, USE_CASES, THE_REST, BOTTOM = 3, 2, 1, 0
LAYERS = {
    **dict.fromkeys(["app", "pages", "meicore.ui", "meicore.cli"], FRONT),
    "meicore.workspace": USE_CASES,
    **{
        f"meicore.{name}": BOTTOM
        for name in ("text", "story", "work", "model", "highlights", "palette", "errors", "version")
    },
}
KEEPERS = {
    "streamlit": {"app", "pages", "meicore.ui"},
    "sqlalchemy": {"db", "meicore.store"},
    "dask": {"meicore.corpus"},
    "distributed": {"meicore.corpus"},
}


def part_of(module):
    names = module.split(".")
    return ".".join(names[:2]) if names[0] == "meicore" else names[0]


def imports_in(source, package):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from ((node.lineno, part_of(alias.name)) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from ((node.lineno, part_of(f"{module}.{alias.name}")) for alias in node.names)


@cache
def all_imports():
    folders = (CHECKOUT / name for name in ("meicore", "pages", "db"))
    found = set()
    for file in [CHECKOUT / "app.py", *(file for folder in folders for file in folder.rglob("*.py"))]:
        path = file.relative_to(CHECKOUT)
        importer = part_of(".".join(path.with_suffix("").parts))
        for line, imported in imports_in(file.read_text("utf-8"), ".".join(path.parent.parts)):
            found.add((f"{path}:{line} imports {imported}", importer, imported))
    return sorted(found)


def test_every_form_of_import_is_seen():
    source = "import meicore.ui.view\nfrom meicore import cli\ndef late():\n    from ..store import log"
    assert list(imports_in(source, "meicore.text")) == [(1, "meicore.ui"), (2, "meicore.cli"), (4, "meicore.store")]
    assert set(LAYERS) <= {part for _, *parts in all_imports() for part in parts}


def test_imports_point_one_way():
    ours = [entry for entry in all_imports() if entry[2].split(".")[0] in ("meicore", "app", "pages", "db")]
    assert [at for at, importer, part in ours if LAYERS.get(part, THE_REST) > LAYERS.get(importer, THE_REST)] == []


@pytest.mark.parametrize("library", KEEPERS)
def test_a_library_stays_with_its_keepers(library):
    uses = [(at, importer) for at, importer, imported in all_imports() if imported == library]
    assert uses
    assert [at for at, importer in uses if importer not in KEEPERS[library]] == []
