"""Results go to standard output or a file, as UTF-8 under any locale. All else goes to standard error."""

import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from rich.console import Console
from rich.text import Text

from meicore.atomic import replace_file
from meicore.errors import MeiError
from meicore.formats.files import printable

messages = Console(stderr=True, highlight=False)


def literal(text: str) -> Text:
    """A user's words, which neither rich nor the terminal will take as instructions."""
    return Text(printable(text))


def notice(message: str) -> None:
    messages.print(literal(message), soft_wrap=True)


def listed(items: Sequence[str], most: int = 5) -> str:
    more = len(items) - most
    return ", ".join(items[:most]) + (f" and {more:,} more" if more > 0 else "")


def error_in(name: str, error: object) -> str:
    """Where there are many files, an error names its own, and once."""
    return f"Error: {error}" if name in str(error) else f"Error: {name}: {error}"


def check_output(path: Path | None, inputs: Iterable[Path | None]) -> None:
    """Refuse now a path that `write_output` would fail on after the slow work, or that is one of the inputs."""
    if path is None:
        return
    with _explaining_failure(path):
        if path.is_dir():
            raise MeiError(f"{path} is a folder. Give the name of a file to write.")
        if path.exists() and any(source and source.exists() and path.samefile(source) for source in inputs):
            raise MeiError(f"{path} is an input, and writing there would destroy it. Choose another name.")
        if not _is_stream(path):
            tempfile.TemporaryFile(dir=path.resolve().parent).close()


def make_folder(path: Path) -> None:
    with _explaining_failure(path):
        path.mkdir(parents=True, exist_ok=True)


def write_output(content: str | bytes, path: Path | None) -> None:
    """A file is replaced whole or not at all."""
    data = content.encode("utf-8") if isinstance(content, str) else content
    if path is None:
        if isinstance(content, bytes) and sys.stdout.isatty():
            raise MeiError("This format is not text, so a terminal cannot show it. Give a file name with -o.")
        _print(data)
    elif _is_stream(path):
        with _explaining_failure(path):
            path.write_bytes(data)
    else:
        replace_file(path.resolve(), data)


def _print(data: bytes) -> None:
    rest = memoryview(data)
    try:
        while rest:  # with PYTHONUNBUFFERED, a write that fills the disk stops short and raises nothing
            rest = rest[sys.stdout.buffer.write(rest) :]
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        raise  # Typer ends quietly, as `| head` expects
    except OSError as error:
        with suppress(OSError):
            sys.stdout.close()  # or Python would try again on its way out, and complain
        raise MeiError(f"Cannot write the result: {error.strerror}. Free some space, or send it elsewhere.") from None


def _is_stream(path: Path) -> bool:
    """A pipe or a device must be written to, never replaced."""
    return path.exists() and not path.is_file()


@contextmanager
def _explaining_failure(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise MeiError(f"Cannot write {path}: {error.strerror}. Choose a folder that exists and is writable.") from None
