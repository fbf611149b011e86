"""Any table as a CSV or XLSX file that opens right in Excel, with no cell run as a formula."""

from __future__ import annotations

import io
from typing import TYPE_CHECKING, Literal

from meicore.errors import MeiError
from meicore.formats.csv import dump_table

if TYPE_CHECKING:
    import pandas as pd

TableFormat = Literal["csv", "xlsx"]
_EXCEL_ROWS, _EXCEL_COLUMNS, _EXCEL_CELL_CHARACTERS = 1_048_575, 16_384, 32_767
_WIDEST_COLUMN_PIXELS = 480


def table_bytes(frame: pd.DataFrame, format_: TableFormat) -> bytes:
    """The columns, without the index. Missing values are empty cells."""
    # Without a byte-order mark, Excel reads a CSV in the system's old code page.
    return _workbook(frame) if format_ == "xlsx" else table_csv(frame).encode("utf-8-sig", "replace")


def table_csv(frame: pd.DataFrame) -> str:
    return dump_table([str(name) for name in frame.columns], _rows(frame))


def _rows(frame: pd.DataFrame) -> list[list[object]]:
    rows: list[list[object]] = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    return rows


def _workbook(frame: pd.DataFrame) -> bytes:
    from xlsxwriter import Workbook

    if len(frame) > _EXCEL_ROWS or len(frame.columns) > _EXCEL_COLUMNS:
        raise MeiError(f"Excel holds {_EXCEL_ROWS:,} rows of {_EXCEL_COLUMNS:,} columns. Choose CSV for this table.")
    output = io.BytesIO()
    with Workbook(output, {"in_memory": True, "nan_inf_to_errors": True}) as workbook:
        sheet, bold = workbook.add_worksheet(), workbook.add_format({"bold": True})
        for column, name in enumerate(frame.columns):
            sheet.write_string(0, column, _cell_text(name), bold)
        for row, cells in enumerate(_rows(frame), 1):
            for column, cell in enumerate(cells):
                # `write` would make a formula of "{=…}" whatever its options, so text is always named as such.
                if isinstance(cell, int | float):
                    sheet.write(row, column, cell)
                elif cell is not None:
                    sheet.write_string(row, column, _cell_text(cell))
        sheet.freeze_panes(1, 0)
        sheet.autofit(_WIDEST_COLUMN_PIXELS)
    return output.getvalue()


def _cell_text(cell: object) -> str:
    if len(text := str(cell)) > _EXCEL_CELL_CHARACTERS:
        raise MeiError(f"An Excel cell holds {_EXCEL_CELL_CHARACTERS:,} characters. Choose CSV for this table.")
    return text.encode(errors="replace").decode()
