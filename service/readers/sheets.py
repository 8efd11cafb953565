"""From the rows under a header, of a text file or a workbook, to a table."""

import re
from dataclasses import replace

import polars as pl

from kde_core.problems import Notice
from service.readers.cells import Style, interpret
from service.readers.layout import Layout, shown
from service.readers.limits import check_shape
from service.readers.spelling import is_gap, is_value
from service.readers.table import Cells, Table, for_each_column

FOOTER_ROWS = 20
SUMMARY = re.compile(
    r"(grand |sub)?totals?|sum|mean|average|avg|median|min|max|count|sd|sem|std\.? ?dev\.?", re.IGNORECASE
)


def empty_rows(frame: pl.LazyFrame) -> pl.Series:
    """Whether nothing is written in each row."""
    blank = (
        pl.col(key).str.strip_chars().fill_null("") == "" if kind == pl.String else pl.col(key).is_null()
        for key, kind in frame.collect_schema().items()
    )
    return frame.select(pl.all_horizontal(blank)).collect().to_series()


def table_of(frame: pl.DataFrame, empty: pl.Series, layout: Layout, style: Style) -> Table:
    """Leave out the footer and the empty rows, saying so, and interpret each column. Empties `frame`."""
    warnings = list(layout.warnings)
    end = _end(empty)
    if style.options.last_row is None and (footer := _footer(frame.head(end), empty, layout)) < end:
        notes = [str(cell) for cell in frame.row(footer) if cell is not None]
        message = f"Skipped the notes or totals from row {layout.start + footer + 1:,} on: {shown(notes)}."
        warnings.append(Notice("rows_below_table", f"{message} `last_row` says where the table ends."))
        end = _end(empty.head(footer))
    kept = ~empty.head(end)
    if skipped := end - int(kept.sum()):
        first = layout.start + (~kept).arg_true()[0] + 1
        warnings.append(Notice("empty_rows", f"Skipped empty rows: {skipped:,}, the first at row {first:,}."))

    def row_of(place: int) -> int:
        return layout.start + int(kept.arg_true()[place] if skipped else place) + 1

    written = [frame.drop_in_place(key).head(end) for key in frame.columns]

    def read(place: int) -> Cells:
        column, written[place] = written[place], pl.Series()  # So that few columns are ever held twice.
        cells = interpret(layout.names[place], column.filter(kept) if skipped else column, style, row_of)
        return replace(cells, label=layout.labels[place] or None)

    places = [place for place, column in enumerate(written) if layout.names[place] or column.count()]
    check_shape(end - skipped, len(places))
    slowest_first = sorted(places, key=lambda place: written[place].dtype.is_numeric())
    found = dict(zip(slowest_first, for_each_column(slowest_first, end, read), strict=True))
    columns = [found[place] for place in places]
    if units := [f"{cells.unit} of {cells.name!r}" for cells in columns if cells.unit]:
        warnings.append(Notice("unit_dropped", f"Numbers were read as written, less the {', '.join(units)}."))
    return Table(columns, warnings)


def _end(empty: pl.Series) -> int:
    """The count of rows up to the last that is not empty."""
    if not empty.tail(1).any():
        return len(empty)
    return 0 if empty.all() else int((~empty).arg_true()[-1]) + 1


def _footer(frame: pl.DataFrame, empty: pl.Series, layout: Layout) -> int:
    """The place at which the notes and summaries under the table start, or else its length."""
    start = frame.height
    for place in reversed(range(max(1, frame.height - FOOTER_ROWS), frame.height)):
        if empty[place]:
            continue
        filled = [(at, cell) for at, cell in enumerate(frame.row(place)) if cell not in (None, "")]
        column, first = filled[0] if filled else (0, None)
        if not isinstance(first, str) or is_value(first := first.strip()) or is_gap(first):
            break
        is_note = first.startswith("# ") or (
            len(filled) == 1 and column == 0 and (empty[place - 1] or (frame.width > 1 and " " in first))
        )
        is_summary = SUMMARY.fullmatch(first.rstrip(":")) and frame.width > 1
        if not is_note and not (is_summary and (frame[:, column] == filled[0][1]).sum() == 1):
            break
        start = place
    return start if layout.valued else frame.height
