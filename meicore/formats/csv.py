"""CSV for spreadsheets and data frames: a row a mention out, and any table with a header in."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence

from meicore.errors import MeiError
from meicore.formats.files import printable
from meicore.story import Annotation

_FORMULA = r"'*(?:\s*[=+\-@＝＋－＠]|[\t\r\n])"
_DELIMITERS = ",;\t|"


def dumps(annotation: Annotation) -> str:
    names: dict[str | None, str] = {entity.id: entity.name for entity in annotation.entities}
    rows = [
        (m.start, m.end, m.text, m.entity, names.get(m.entity), m.confidence, m.status) for m in annotation.mentions
    ]
    return dump_table(["start", "end", "text", "entity", "name", "confidence", "status"], rows)


def dump_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    output = io.StringIO()
    writer = csv.writer(output)
    writer.writerow(map(_as_text, header))
    writer.writerows([_as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    return output.getvalue()


def load_table(text: str, columns: set[str], filename: str) -> list[tuple[int, dict[str, str]]] | None:
    """Each row with its line number, from below the first line that names all `columns`; None if no line does.

    Headings are lower-cased and cells stripped. The delimiter is whichever one splits that line into those headings.
    """
    for delimiter in _DELIMITERS:
        rows = _rows(text, delimiter, filename)
        for _, cells in rows:
            if columns <= set(header := [cell.lower() for cell in cells]):
                return [(line, _by_heading(header, cells, f"{filename}, line {line}")) for line, cells in rows]
    return None


def _as_text(cell: str) -> str:
    return printable(f"'{cell}" if re.match(_FORMULA, cell) else cell)


def _rows(text: str, delimiter: str, filename: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    try:
        for row in reader:
            cells = [re.sub(f"^'(?={_FORMULA})", "", cell.strip()) for cell in row]
            if any(cells):
                yield reader.line_num, cells
    except csv.Error as error:
        raise MeiError(f"{filename}, line {reader.line_num}: {error}. Check its quotation marks.") from None


def _by_heading(header: list[str], cells: list[str], where: str) -> dict[str, str]:
    if any(cells[len(header) :]):
        raise MeiError(f"{where} has more cells than the header. Put quotation marks round a cell that has a comma.")
    return dict.fromkeys(header, "") | dict(zip(header, cells, strict=False))
