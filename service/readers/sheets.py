"""From the rows under a header, of a text file or a workbook, to a table."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from kde_core.problems import Notice
from service.readers.cells import Style, interpret
from service.readers.footers import ends_in_total, footer_start, written
from service.readers.layout import Layout, shown
from service.readers.limits import check_shape
from service.readers.table import Cells, Table, for_each_column


def empty_rows(columns: Sequence[pl.Series]) -> pl.Series:
    """Whether nothing is written in each row. One full column settles it, and numbers show that soonest."""
    empty = pl.repeat(True, len(columns[0]), eager=True)
    for column in sorted(columns, key=lambda column: column.dtype == pl.String):
        if not empty.any():
            break
        if column.dtype == pl.String:
            empty &= column.str.strip_chars().fill_null("") == ""
        else:
            empty &= column.is_null()
    return empty


def table_of(source: list[pl.Series], empty: pl.Series, layout: Layout, style: Style) -> Table:
    """Leave out the footer and the empty rows, saying so, and interpret each column. Empties `source`."""
    warnings = list(layout.warnings)
    end = _end(empty)
    is_open = style.options.last_row is None

    def skip_from(place: int, what: str) -> None:
        message = f"Skipped the notes or totals from row {layout.start + place + 1:,} on: {what}."
        warnings.append(Notice("rows_below_table", f"{message} `last_row` says where the table ends."))

    if is_open and (footer := footer_start(source, empty.head(end), layout)) < end:
        skip_from(footer, shown(written([column[footer] for column in source])))
        end = _end(empty.head(footer))
    kept = ~empty.head(end)
    if skipped := end - int(kept.sum()):
        first = layout.start + (~kept).arg_true()[0] + 1
        warnings.append(Notice("empty_rows", f"Skipped empty rows: {skipped:,}, the first at row {first:,}."))

    def row_of(place: int) -> int:
        return layout.start + int(kept.arg_true()[place] if skipped else place) + 1

    def read(place: int) -> Cells:
        column, source[place] = source[place].head(end), pl.Series()  # So that few are ever held twice.
        cells = interpret(layout.names[place], column.filter(kept) if skipped else column, style, row_of)
        return replace(cells, label=layout.labels[place] or None)

    places = [place for place, column in enumerate(source) if layout.names[place] or column.head(end).count()]
    check_shape(end - skipped, len(places))
    slowest_first = sorted(places, key=lambda place: source[place].dtype.is_numeric())
    found = dict(zip(slowest_first, for_each_column(slowest_first, end, read), strict=True))
    columns = [found[place] for place in places]
    if is_open and ends_in_total(columns, is_apart=end > 1 and empty[end - 2]):
        skip_from(end - 1, "the sum of the rows above")
        columns = [replace(cells, values=cells.values[:-1]) for cells in columns]
    if units := [f"{cells.unit} of {cells.name!r}" for cells in columns if cells.unit]:
        warnings.append(Notice("unit_dropped", f"Numbers were read as written, less the {', '.join(units)}."))
    return Table(columns, warnings)


def _end(empty: pl.Series) -> int:
    """The count of rows up to the last that is not empty."""
    if not empty.tail(1).any():
        return len(empty)
    return 0 if empty.all() else int((~empty).arg_true()[-1]) + 1
