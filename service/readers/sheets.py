"""From the rows under a header, of a text file or a workbook, to a table."""

import re

import polars as pl

from kde_core.problems import Notice
from service.readers.cells import Style, interpret
from service.readers.layout import Layout, shown
from service.readers.limits import check_shape
from service.readers.spelling import is_gap, is_value
from service.readers.table import Table

FOOTER_ROWS = 20
SUMMARY = re.compile(
    r"(grand |sub)?totals?|sum|mean|average|avg|median|min|max|count|sd|sem|std\.? ?dev\.?", re.IGNORECASE
)


def table_of(frame: pl.DataFrame, layout: Layout, style: Style) -> Table:
    """Leave out the footer and the empty rows, saying so, and interpret each column. Empties `frame`."""
    warnings = list(layout.warnings)
    empty = frame.select(pl.all_horizontal(pl.all().is_null())).to_series()
    end = _end(empty)
    if style.options.last_row is None and (footer := _footer(frame.head(end), layout)) < end:
        notes = [str(cell) for cell in frame.row(footer) if cell is not None]
        message = f"Skipped the notes or totals from row {layout.start + footer + 1:,} on: {shown(notes)}."
        warnings.append(Notice("rows_below_table", f"{message} `last_row` says where the table ends."))
        end = _end(empty.head(footer))
    kept = ~empty.head(end)
    if skipped := end - int(kept.sum()):
        first = layout.start + (~kept).arg_true()[0] + 1
        warnings.append(Notice("empty_rows", f"Skipped empty rows: {skipped:,}, the first at row {first:,}."))
    check_shape(end - skipped, frame.width)

    def row_of(place: int) -> int:
        return layout.start + int(kept.arg_true()[place] if skipped else place) + 1

    columns = []
    for key, name, label in zip(frame.columns, layout.names, layout.labels, strict=True):
        column = frame.drop_in_place(key).head(end)  # So that only one column is ever held twice.
        if name or column.count():
            cells = interpret(name, column.filter(kept) if skipped else column, style, row_of, warnings)
            cells.label = label or None
            columns.append(cells)
    return Table(columns, warnings)


def _end(empty: pl.Series) -> int:
    """The count of rows up to the last that is not empty."""
    if not empty.tail(1).any():
        return len(empty)
    return 0 if empty.all() else int((~empty).arg_true()[-1]) + 1


def _footer(frame: pl.DataFrame, layout: Layout) -> int:
    """The place at which the notes and summaries under the table start, or else its length."""
    start = frame.height
    for place in reversed(range(max(1, frame.height - FOOTER_ROWS), frame.height)):
        filled = [(column, cell) for column, cell in enumerate(frame.row(place)) if cell is not None]
        if not filled:
            continue
        column, first = filled[0]
        if not isinstance(first, str) or is_value(first := first.strip()) or is_gap(first):
            break
        apart = all(cell is None for cell in frame.row(place - 1))
        is_note = first.startswith("# ") or (
            len(filled) == 1 and column == 0 and (apart or (frame.width > 1 and " " in first))
        )
        is_summary = SUMMARY.fullmatch(first.rstrip(":")) and frame.width > 1
        if not is_note and not (is_summary and (frame[:, column] == filled[0][1]).sum() == 1):
            break
        start = place
    return start if layout.valued else frame.height
