"""Find the base encoder: in a folder of the user's, in the hub's cache, or by downloading it."""

import os
from pathlib import Path
from typing import Any

from huggingface_hub import hf_hub_download, try_to_load_from_cache
from tqdm import tqdm

from meicore.errors import MeiError
from meicore.model import Progress

_FILES = ("config.json", "tokenizer.json", "model.safetensors")


def encoder_folder(name: str, folder: str | Path | None, progress: Progress) -> Path:
    """Once the files are cached, this contacts nothing."""
    folder = folder or os.environ.get("MEI_ENCODER")
    if not folder:
        return [_fetch(name, file, progress) for file in _FILES][-1].parent
    if (own := Path(folder, name.rpartition("/")[2])).is_dir():  # one folder may hold both sizes
        folder = own
    if missing := [file for file in _FILES if not Path(folder, file).is_file()]:
        raise MeiError(f"The encoder folder {folder} lacks {', '.join(missing)}. Put {_by_hand(name)}")
    return Path(folder)


def _fetch(name: str, file: str, progress: Progress) -> Path:
    if isinstance(cached := try_to_load_from_cache(name, file), str):
        return Path(cached)

    class Reporter(tqdm):  # type: ignore[misc]
        def __init__(self, *, total: int | None = None, initial: int = 0, **_: Any) -> None:
            super().__init__(total=total, initial=initial, disable=True)

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            progress("Downloading the encoder", int(self.n), int(self.total or self.n))

        def update_transfer(self, *_: Any, **__: Any) -> None:
            """Without these two, the hub reports network bytes on a second bar."""

        set_transfer_postfix_str = update_transfer

    try:
        return Path(hf_hub_download(name, file, tqdm_class=Reporter))
    except Exception as error:  # the hub passes on the errors of several HTTP libraries
        raise MeiError(
            f"The encoder {name} is needed once, and could not be downloaded. "
            f"Check the internet connection and the free disk space, and try again. Or put {_by_hand(name)}"
        ) from error


def _by_hand(name: str) -> str:
    return f"{', '.join(_FILES)} from https://huggingface.co/{name} in a folder, and set MEI_ENCODER to it."
