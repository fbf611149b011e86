"""brat's standoff format: NAME.txt holds the text, and NAME.ann the spans. A ZIP archive keeps the two together."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import PurePath, PurePosixPath

from meicore.errors import MeiError
from meicore.formats.clusters import MalformedError, full_coreference, numbered_lines
from meicore.formats.files import MAX_FILE_BYTES, decode
from meicore.formats.text import story_from_text
from meicore.story import Annotation, Span

_TEXT_BOUND = re.compile(r"(?P<id>T\S+)\t(?P<type>\S+) (?P<places>\d{1,9} \d{1,9}(?:;\d{1,9} \d{1,9})*)\t(?P<text>.*)")
_LINK = re.compile(r"(?:R\S+|\*)\t(?P<type>\S+)(?P<arguments>(?: +\S+){2,})\s*")
_NAME_NOTE = re.compile(r"#\S*\tAnnotatorNotes \S+\t(?P<type>\S+) = (?P<name>.*\S)\s*")
_IGNORED = re.compile(r"[EAMN#]\S*\t.*|\s*")
_COREFERS = re.compile(r"coref|anaph|alias|ident|equiv|same", re.IGNORECASE)
_CLUSTER_TYPE = re.compile(r".*-\d+")


@dataclass
class _Standoff:
    text: str
    spans: dict[str, tuple[Span, str]] = field(default_factory=dict)
    """Each id's span and type."""
    links: list[tuple[int, list[str]]] = field(default_factory=list)
    """The line and the ids of each coreference relation."""
    names: dict[str, str] = field(default_factory=dict)

    def add_line(self, line: str, number: int) -> None:
        if bound := _TEXT_BOUND.fullmatch(line):
            if bound["id"] in self.spans:
                raise MalformedError(f"the id {bound['id']} is used twice")
            self.spans[bound["id"]] = self._span(bound["places"], bound["text"]), bound["type"]
        elif link := _LINK.fullmatch(line):
            if _COREFERS.search(link["type"]):
                self.links.append((number, [argument.rpartition(":")[2] for argument in link["arguments"].split()]))
        elif note := _NAME_NOTE.fullmatch(line):
            self.names[note["type"]] = note["name"]
        elif not _IGNORED.fullmatch(line):
            raise MalformedError("expected an id, a tab, a type with its offsets, a tab and the words")

    def _span(self, places: str, wording: str) -> Span:
        """brat splits a span at each line break. The mention runs from the first piece to the last."""
        pieces = sorted(Span(*map(int, piece.split())) for piece in places.split(";"))
        if any(not start < end <= len(self.text) for start, end in pieces):
            raise MalformedError(f"{places} is not in the text, which has {len(self.text):,} characters")
        found = " ".join(self.text[start:end] for start, end in pieces)
        if not found.strip() or found.split() != wording.split():
            raise MalformedError(f"the text at {places} is {found[:80]!r}, not {wording[:80]!r}")
        return Span(pieces[0].start, pieces[-1].end)


def loads(standoff: bytes, text: bytes, filename: str) -> Annotation:
    """Clusters are the types that end in a number, as in LitBank; or else coreference relations; or else the types."""
    stem = PurePath(filename).stem
    as_saved = decode(text, f"{stem}.txt")
    # Copying a text to or from Windows changes its line ends, and leaves the offsets behind.
    unix = as_saved.replace("\r\n", "\n")
    problems = []
    for edition in dict.fromkeys([as_saved, unix, unix.replace("\n", "\r\n")]):
        try:
            parsed = _parse(standoff, edition, filename)
        except MeiError as error:
            problems.append(error)
        else:
            return full_coreference(story_from_text(edition, stem), *_clusters(parsed))
    raise problems[0]


def is_archive(data: bytes) -> bool:
    """Whether it is a ZIP archive with an .ann file in it, which no EPUB or Word file is."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return any(_standoff_files(archive))
    except zipfile.BadZipFile:
        return False


def load_archive(data: bytes, filename: str) -> list[Annotation]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_FILE_BYTES:
                raise MeiError(f"{filename} unpacks to more than {MAX_FILE_BYTES // 1_000_000} MB. Split it.")
            members = {name.casefold(): name for name in archive.namelist()}
            return [_load_member(archive, name, members) for name in _standoff_files(archive)]
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
        raise MeiError(f"{filename} cannot be unpacked: {error}. Make a plain ZIP archive of it again.") from None


def pack(files: Mapping[str, bytes]) -> bytes:
    """The same files always make the same archive."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o644 << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def text_file_of(standoff_name: str) -> str:
    return f"{standoff_name.rpartition('.')[0]}.txt"


def missing_text(standoff_name: str) -> MeiError:
    name = PurePath(standoff_name).name
    return MeiError(f"{name} holds brat's offsets, but its text is missing. Put {text_file_of(name)} with it.")


def _standoff_files(archive: zipfile.ZipFile) -> Iterator[str]:
    """Names with a leading dot are macOS's metadata."""
    return (name for name in archive.namelist() if PurePosixPath(name.lower()).match("[!.]*.ann"))


def _load_member(archive: zipfile.ZipFile, name: str, members: Mapping[str, str]) -> Annotation:
    if (text := members.get(text_file_of(name).casefold())) is None:
        raise missing_text(name)
    return loads(archive.read(name), archive.read(text), PurePosixPath(name).name)


def _parse(standoff: bytes, text: str, filename: str) -> _Standoff:
    parsed, number = _Standoff(text), 0
    try:
        for number, line in numbered_lines(standoff, filename) if standoff.strip() else ():
            parsed.add_line(line, number)
        for number, ids in parsed.links:  # noqa: B007 (the message gives the number)
            if unknown := [id_ for id_ in ids if id_ not in parsed.spans]:
                raise MalformedError(f"it links {unknown[0]}, which is no span of this file")
    except MalformedError as error:
        raise MeiError(
            f"{filename}, line {number}: {error}. Fix it, or give the very text that it annotates."
        ) from None
    return parsed


def _clusters(standoff: _Standoff) -> tuple[list[tuple[Span, str]], dict[str, str]]:
    from scipy.cluster.hierarchy import DisjointSet

    typed = list(standoff.spans.values())
    if numbered := [(span, type_) for span, type_ in typed if _CLUSTER_TYPE.fullmatch(type_)]:
        return numbered, standoff.names
    if not standoff.links:
        return typed, {type_: type_.replace("_", " ").strip() for _, type_ in typed}
    chains = DisjointSet(standoff.spans)
    for _, (first, *others) in standoff.links:
        for other in others:
            chains.merge(first, other)
    return [(span, chains[id_]) for id_, (span, _) in standoff.spans.items()], {}
