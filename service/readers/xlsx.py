"""Excel workbooks through calamine."""

import zipfile
import zlib
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import Any
from xml.parsers import expat

import polars as pl
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetVisibleEnum

from kde_core.problems import InputError, Notice
from service.readers.cells import Style
from service.readers.layout import SAMPLE_ROWS, find_layout, sample_size, typical_cells
from service.readers.limits import check_shape
from service.readers.options import Options
from service.readers.sheets import empty_rows, table_of
from service.readers.spelling import MARKS, likely_decimal
from service.readers.table import Table
from service.readers.xlsx_size import check_size
from worker.datasets import folded

# The built-in errors are zipfile's and expat's, for passwords, odd compression, cut files and odd encodings.
DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    expat.ExpatError,
    CalamineError,
    RuntimeError,
    EOFError,
    OSError,
    LookupError,
    ValueError,
)


def read(path: Path, options: Options) -> Table:
    try:
        check_size(path)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            sheet, warnings = _sheet(workbook, options.sheet)
            rows = sheet.to_python(False, options.last_row, preserve_errors=True, empty_as_none=True)
    except InputError:
        raise
    except DAMAGE as error:
        raise InputError(
            "file", f"This zip file is not a sound xlsx workbook ({error}). Unpack it, or save it again."
        ) from error

    head = rows[: sample_size(options)]
    layout = find_layout([[(_written(cell, ".") or "").strip() for cell in row] for row in head], options)
    layout.warnings[:0] = warnings
    typed = (cell.strip() for cell in typical_cells(head[layout.start :]) if isinstance(cell, str))
    style = Style(options, options.decimal or likely_decimal(typed))
    check_shape(len(rows) - layout.start, len(layout.names))
    columns = [_series(cells, style) for cells in zip(*rows[layout.start :], strict=True)]
    return table_of(columns, empty_rows(columns), layout, style)


def _sheet(workbook: CalamineWorkbook, wanted: str | None) -> tuple[CalamineSheet, list[Notice]]:
    """The sheet that was asked for, or else the first visible one with rows of numbers."""
    names = workbook.sheet_names
    listed = ", ".join(map(repr, names[:40]))
    if wanted is not None:
        known = {str(number): name for number, name in enumerate(names, start=1)}
        known |= {folded(name): name for name in names}
        if folded(wanted) not in known:
            raise InputError("sheet", f"The workbook has no sheet {wanted!r}. It has {listed}.")
        return workbook.get_sheet_by_name(known[folded(wanted)], load_merged_cells=False), []
    shown = (each.name for each in workbook.sheets_metadata if each.visible == SheetVisibleEnum.Visible)
    sheets = (workbook.get_sheet_by_name(name, load_merged_cells=False) for name in shown)
    sheet = next(filter(_has_values, sheets), None) or workbook.get_sheet_by_index(0, load_merged_cells=False)
    notice = Notice("more_sheets", f"Read the sheet {sheet.name!r}, of {listed}. `sheet` chooses another.")
    return sheet, [notice] if len(names) > 1 else []


def _has_values(sheet: CalamineSheet) -> bool:
    rows = sheet.to_python(nrows=SAMPLE_ROWS)
    return sum(any(isinstance(cell, int | float) for cell in row) for row in rows) > 1


def _series(cells: Sequence[Any], style: Style) -> pl.Series:
    """A column as numbers if it has only those, and else as a text file would have it."""
    if set(map(type, cells)) <= {float, int, type(None)}:
        return pl.Series(cells, dtype=pl.Float64)
    mark = MARKS[style.likely_decimal or "point"]
    return pl.Series([_written(cell, mark) for cell in cells], dtype=pl.String)


def _written(cell: Any, mark: str) -> str | None:
    match cell:
        case None | str():
            return cell
        case bool():
            return str(cell).lower()
        case float():
            return repr(cell).removesuffix(".0").replace(".", mark)
        case date():
            return cell.isoformat()
        case CellError():
            return cell.value
    return str(cell)
