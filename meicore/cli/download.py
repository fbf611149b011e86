"""`mei download`: fetch the encoders ahead of time."""

import json
from typing import Annotated

import typer

from meicore.cli.output import notice
from meicore.cli.progress import progress_bar


def download(
    fast: Annotated[bool, typer.Option("--fast", help="Only the fast size's encoder (0.5 GB, against 1.9).")] = False,
) -> None:
    """Fetch the encoders of both sizes now. After that, MEIRa needs no network."""
    from meicore.meira.download import encoder_folder
    from meicore.meira.weights import shipped_weights

    configs = [shipped_weights(fast=size) / "config.json" for size in ([True] if fast else [True, False])]
    for name in dict.fromkeys(json.loads(config.read_bytes())["encoder"] for config in configs):
        with progress_bar() as progress:
            folder = encoder_folder(name, None, progress)
        notice(f"{name} is ready in {folder}")
