"""Where the table is on a sheet of cells: past titles and notes, with a header of one row, two or none."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TypeVar

from kde_core.problems import InputError, Notice
from service.readers.limits import check_shape
from service.readers.options import Options
from service.readers.spelling import is_gap, is_value

T = TypeVar("T")
Row = Sequence[str]

SAMPLE_ROWS = 300  # How many rows a reader shows to `find_layout`, beyond `rows_passed`.
TYPICAL_ROWS = 20
TITLE_RECORDS = 5  # Titles have fewer rows that look like data.


@dataclass
class Layout:
    """`start` counts the rows above the data. `valued` are the columns that hold numbers or dates."""

    names: list[str]
    labels: list[str]
    start: int
    valued: set[int]
    warnings: list[Notice] = field(default_factory=list)


def rows_passed(options: Options) -> int:
    return max(options.header_row or 0, options.first_row or 0)


def sample_size(options: Options) -> int:
    wanted = SAMPLE_ROWS + rows_passed(options)
    return min(wanted, options.last_row or wanted)


def find_layout(rows: Sequence[Row], options: Options) -> Layout:
    """The layout of a sheet, given its first rows with their cells stripped."""
    filled = [place for place, row in enumerate(rows) if any(row)]
    check_shape(len(filled), max(map(len, rows), default=0))
    typical = [rows[place] for place in filled[len(filled) // 2 :][:TYPICAL_ROWS]]
    used, valued = _columns(typical)

    warnings = []
    if options.header_row is None:
        header, top = _find_header(rows, filled, used, valued, options)
        if above := [place for place in filled if place < top]:
            message = f"Skipped {_rows(len(above))} above the table, starting with {shown(rows[above[0]])}."
            warnings.append(Notice("rows_above_table", f"{message} `header_row` says where it starts."))
        if header is None:
            message = f"Row {top + 1} was read as data, not as names. If it is the header, set `header_row`."
            warnings.append(Notice("no_header", message))
    elif options.header_row > len(rows):
        raise InputError("header_row", f"The table ends at row {len(rows):,}. Give an earlier row.")
    else:
        header, top = options.header_row - 1 if options.header_row else None, 0

    names = [] if header is None else _names(rows[header], max(map(len, typical)))
    labels: list[str] = []
    start = top if header is None else header + 1
    if options.first_row:
        if header is not None and options.first_row <= start:
            raise InputError("first_row", f"The header is row {start}. Give a row below it.")
        if options.first_row > len(rows):
            raise InputError("first_row", f"The table ends at row {len(rows):,}. Give an earlier row.")
        start = options.first_row - 1
    elif header is not None and start < len(rows) and _is_units(rows[start], used, valued):
        labels, start = list(rows[start]), start + 1
        message = (
            f"Row {start}, {shown(labels)}, was read as labels or units. If it is data, set `first_row`."
        )
        warnings.append(Notice("second_header", message))
    width = len(names) or max(map(len, rows[start:]), default=0)
    return Layout(_padded(names, width), _padded(labels, width), start, valued, warnings)


def typical_cells(rows: Sequence[Sequence[T]]) -> Iterator[T]:
    """The cells of a few rows, spread over `rows`."""
    return (cell for row in rows[:: 1 + len(rows) // TYPICAL_ROWS] for cell in row)


def shown(row: Row) -> str:
    return repr(", ".join(filter(None, row))[:60])


def _rows(count: int) -> str:
    return "1 row" if count == 1 else f"{count:,} rows"


def _padded(row: Row, width: int) -> list[str]:
    return [*row, *[""] * width][:width]


def _names(header: Row, width: int) -> list[str]:
    """Less the # that NumPy and gnuplot put before a header. Over a column of its own, it is a name."""
    return list(header[1:] if len(header) > width and header[0] == "#" else header)


def _columns(typical: Sequence[Row]) -> tuple[set[int], set[int]]:
    """The columns that are mostly filled, and those whose filled cells are mostly values."""
    used, valued = set(), set()
    for column in range(max(map(len, typical))):
        cells = [row[column] for row in typical if column < len(row) and row[column]]
        if 2 * len(cells) >= len(typical):
            used.add(column)
        values = [is_value(cell) for cell in cells if not is_gap(cell)]
        if any(values) and 2 * sum(values) >= len(values):
            valued.add(column)
    return used | valued, valued


def _filled(row: Row, columns: set[int]) -> list[str]:
    return [row[column] for column in sorted(columns) if column < len(row) and row[column]]


def _is_data(row: Row, valued: set[int]) -> bool:
    """Whether a row has values, and no words, where the table has values."""
    cells = _filled(row, valued)
    return bool(cells) and all(is_value(cell) or is_gap(cell) for cell in cells)


def _is_words(row: Row, valued: set[int]) -> bool:
    cells = _filled(row, valued)
    return not any(map(is_value, cells)) and not all(map(is_gap, cells))


def _is_units(row: Row, used: set[int], valued: set[int]) -> bool:
    """Whether the row under a header is more of the header, and not data with a word in it."""
    cells = _filled(row, valued)
    if not _is_words(row, valued):
        return False
    bracketed = all(re.fullmatch(r"\(.*\)|\[.*\]", cell) for cell in cells)
    return bracketed or (len(set(cells)) > 1 and not _filled(row, used - valued))


def _find_header(
    rows: Sequence[Row], filled: list[int], used: set[int], valued: set[int], options: Options
) -> tuple[int | None, int]:
    """The place of the header, if there is one, and that of the table's top row."""

    width = max(used, default=0) + 1

    def spans_table(row: Row) -> bool:
        if row[0].startswith("#") and len(_names(row, width)) != width:
            return False
        count = len(_filled(row, used))
        # pandas and R leave the corner above their row names empty.
        return count > len(used) / 2 or (count == len(used) - 1 > 0 and not row[0])

    wide = [place for place in filled if spans_table(rows[place])] or filled
    top = wide[0]
    # Lines such as "Operator, Ada" can be as wide as a narrow table. An empty row then sets them apart.
    records = 0
    for passed, (earlier, place) in enumerate(pairwise(wide), start=1):
        before = rows[earlier]
        records += _is_data(before, valued) and len(_filled(before, used)) == len(used)
        if not before[0] or is_value(before[0]) or (sum(map(bool, before)) > 2 and before[0][0] != "#"):
            break
        if records >= min(TITLE_RECORDS, max(2, len(wide) - passed - 1)):
            break
        apart = not any(rows[place - 1]) and place + 1 in filled
        if (apart or before[0][0] == "#") and _is_words(rows[place], valued):
            top = place
    if _is_data(rows[top], valued):
        # Rows of data with gaps may come before the first full one, and over them a header that is too short.
        top = next((place for place in filled if place < top and _is_partial(rows[place], valued)), top)
        above = rows[top - 1] if top else []
        is_header = len(_filled(above, used)) > 1 and not above[0].startswith("#")
        return (top - 1, top - 1) if is_header else (None, top)
    below = rows[top + 1] if top + 1 < len(rows) and not options.first_row else []
    if len(used) == 1 and _is_words(below, valued) and not _is_units(below, used, valued):
        raise InputError(
            "header_row",
            f"Row {top + 1}, {shown(rows[top])}, or row {top + 2}, {shown(below)}, can be the header. "
            "Say which with `header_row`.",
        )
    return top, top


def _is_partial(row: Row, valued: set[int]) -> bool:
    return all(is_value(cell) or is_gap(cell) for cell in row) and _is_data(row, valued)
