"""Files that several threads and processes may write at once."""

import shutil
import uuid
from contextlib import suppress
from pathlib import Path

from meicore.errors import MeiError


def replace_file(path: Path, content: str | bytes) -> None:
    """Whole, or not at all. A file that was there keeps its permissions."""
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        with suppress(OSError):
            shutil.copymode(path, draft)
        draft.replace(path)
    except OSError as error:
        raise MeiError(f"Cannot write {path}: {error.strerror}. Free some space, or make it writable.") from None
    finally:
        with suppress(OSError):
            draft.unlink()
