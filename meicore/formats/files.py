"""From a path to bytes and from bytes to text, for every reader."""

import re
from pathlib import Path

from charset_normalizer import from_bytes
from charset_normalizer.utils import any_specified_encoding

from meicore.errors import MeiError

MAX_FILE_BYTES = 250_000_000

# English comes in these or cp1252. Given more, the library takes a few Windows quotation marks for another script.
_UNICODE = ["utf_8", "utf_16", "utf_32"]
# The library drops a decoding that looks messy, as any very short text with an accent does.
_ANY_MESS = 100.0
_DOCUMENT_SIGNATURES = {
    b"%PDF-": "a PDF",
    b"PK\x03\x04": "an EPUB, an Office document or another ZIP archive",
    b"\xd0\xcf\x11\xe0": "an Office document",
    b"{\\rtf": "an RTF document",
}
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f]")
_BINARY = re.compile(r"\x00|[\x01-\x08\x0e-\x19]{2}")
# An apostrophe or a closing quotation mark as Word for the Mac saves them. Elsewhere they are capitals with accents.
_MAC_ROMAN = re.compile(rb"[a-z\x87-\x9f]\xd5(?:[st]|ll)\b|[a-z][.,!?]\xd3\s")
_GARBLED_WORD = re.compile(r"[\xc0-\xff]{4,}")
"""What another alphabet becomes when it is read as Windows-1252."""
_MOST_GARBLED = 0.2


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise MeiError(f"Cannot read {path}: {error.strerror}. Give the path of a readable file.") from None
    refuse_larger(data, MAX_FILE_BYTES, path.name)
    return data


def refuse_larger(data: bytes, limit: int, filename: str) -> None:
    if len(data) > limit:
        raise MeiError(f"{filename} is larger than the limit of {limit // 1_000_000} MB. Split it into volumes.")


def decode(data: bytes, filename: str, *, declared: bool = False) -> str:
    """The file's text, with its line endings as they are and no byte-order mark. Markup may have `declared` its own."""
    for signature, kind in _DOCUMENT_SIGNATURES.items():
        if data.startswith(signature):
            raise MeiError(f"{filename} is {kind}, and only plain text can be read. Save it as UTF-8 text.")
    encodings = [*_UNICODE, _legacy_encoding(data, declared=declared)]
    match = from_bytes(data, cp_isolation=encodings, threshold=_ANY_MESS, preemptive_behaviour=False).best()
    is_guessed = match is None or match.encoding in ("cp1252", "mac_roman")
    if is_guessed:
        _refuse_damaged_utf8(data, filename)
    if match is None or _BINARY.search(text := str(match)) or (is_guessed and _is_garbled(text)):
        raise MeiError(f"{filename} is a binary file, or text in an unknown encoding. Save it as UTF-8 text.")
    if not text.strip():
        raise MeiError(f"{filename} is empty. Choose a file that has some text.")
    return text


def _legacy_encoding(data: bytes, *, declared: bool) -> str:
    named = any_specified_encoding(data) if declared else None
    if named and named not in ("latin_1", "ascii", *_UNICODE):
        return named
    return "mac_roman" if _MAC_ROMAN.search(data) else "cp1252"


def _refuse_damaged_utf8(data: bytes, filename: str) -> None:
    """One stray byte would have every accent and curly quotation mark read as Windows-1252."""
    text = data.decode(errors="replace")
    damaged = text.count("\N{REPLACEMENT CHARACTER}")
    if 0 < 2 * damaged < len(text) - len(text.encode("ascii", "ignore")):
        line = text.count("\n", 0, text.index("\N{REPLACEMENT CHARACTER}")) + 1
        raise MeiError(
            f"{filename} is UTF-8, but line {line:,} has a character that is damaged or in another encoding. "
            "Correct it, and save the file as UTF-8."
        )


def _is_garbled(text: str) -> bool:
    return len(text) - len(_GARBLED_WORD.sub("", text)) > _MOST_GARBLED * len(text)


def printable(text: str) -> str:
    """The text without the control characters that a terminal would obey."""
    return _CONTROL.sub("\N{REPLACEMENT CHARACTER}", text)
