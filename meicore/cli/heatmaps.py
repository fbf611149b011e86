"""Write sweeps across entity counts to files."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from meicore.cli.output import write_output
from meicore.errors import MeiError

if TYPE_CHECKING:
    import pandas as pd

SUFFIXES = (".html", ".htm", ".svg", ".png", ".csv")
_LONGEST_NAME = 80


class Sweep(NamedTuple):
    document: str
    model: str
    frame: pd.DataFrame


def check_suffix(path: Path | None) -> None:
    if path and path.suffix.lower() not in SUFFIXES:
        raise MeiError(f"No kind of heatmap is known for {path}. End the name in .html, .svg, .png or .csv.")


def write_heatmaps(sweeps: Sequence[Sweep], title: str, path: Path) -> list[Path]:
    """A page or a table holds them all. An image holds one, so several are numbered and named after `path`."""
    import pandas as pd

    from meicore.charts.export import figure_bytes
    from meicore.charts.frame import captioned
    from meicore.charts.heatmap import heatmap
    from meicore.charts.page import html_page
    from meicore.formats.tables import table_bytes

    suffix = path.suffix.lower()
    if suffix == ".csv":
        frames = (
            frame.assign(document=name, model=model)[["document", "model", *frame]] for name, model, frame in sweeps
        )
        write_output(table_bytes(pd.concat(frames), "csv"), path)
        return [path]
    figures = [(f"{sweep.document}: {sweep.model}", heatmap(sweep.frame)) for sweep in sweeps]
    if suffix in (".html", ".htm"):
        write_output(html_page(title, figures), path)
        return [path]
    paths = [path] if len(figures) == 1 else [_numbered(path, n, heading) for n, (heading, _) in enumerate(figures, 1)]
    for (heading, figure), own in zip(figures, paths, strict=True):
        write_output(figure_bytes(captioned(figure, heading, title), "svg" if suffix == ".svg" else "png"), own)
    return paths


def _numbered(path: Path, number: int, heading: str) -> Path:
    name = re.sub(r"[^A-Za-z0-9]+", "-", heading)[-_LONGEST_NAME:].strip("-")
    return path.with_stem(f"{path.stem}-{number}-{name}")
