"""The ZIP archive of an EPUB or a DOCX, unpacked only in memory and only up to a limit."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from meicore.errors import MeiError
from meicore.formats.stories.markup import refuse_more_tags

MAX_UNPACKED_BYTES = 300_000_000
MAX_MEMBERS = 20_000
_ANY_RATIO_BELOW, _MAX_RATIO = 30_000_000, 100
_ENCRYPTED = 1


class Archive:
    def __init__(self, data: bytes, filename: str) -> None:
        self._filename = filename
        with self._explaining():
            self._zip = zipfile.ZipFile(io.BytesIO(data))
        self._members = {member.filename: member for member in self._zip.infolist()}
        self._bytes_left = min(MAX_UNPACKED_BYTES, max(_ANY_RATIO_BELOW, _MAX_RATIO * len(data)))
        self._tags = 0
        size = sum(member.file_size for member in self._members.values())
        if size > self._bytes_left or len(self._members) > MAX_MEMBERS:
            raise self._bomb()

    def __iter__(self) -> Iterator[str]:
        return iter(self._members)

    def __contains__(self, name: str) -> bool:
        return name in self._members

    def read(self, name: str) -> bytes:
        """Each read counts towards the limit, since a book may list one member any number of times."""
        if (member := self._members.get(name)) is None:
            raise MeiError(f"{self._filename} is damaged: its part {name} is missing. Get another copy.")
        # The other methods cannot be stopped at a size, and neither format allows them.
        if member.flag_bits & _ENCRYPTED or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise MeiError(f"{self._filename} is packed with a password or an unusual method. Save it again without.")
        self._bytes_left -= member.file_size
        if self._bytes_left < 0:
            raise self._bomb()
        with self._explaining(), self._zip.open(member) as file:
            data = file.read(member.file_size + 1)
        if data.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"<"):
            self._tags += data.count(b"<")
            refuse_more_tags(self._tags, self._filename)
        return data

    def _bomb(self) -> MeiError:
        return MeiError(
            f"{self._filename} would unpack to far more than a book does, like an archive bomb. The limits are "
            f"{MAX_UNPACKED_BYTES // 1_000_000} MB, {_MAX_RATIO} times its own size and {MAX_MEMBERS:,} parts. "
            "If it is a real book, save it as plain text."
        )

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError) as error:
            raise MeiError(f"{self._filename} is damaged or incomplete ({error}). Get another copy.") from None
