"""CSV, TSV and their kin. The first lines settle the layout, and Polars reads the rest."""

import csv
import mmap
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from kde_core.problems import InputError, Notice
from service.readers.cells import Style
from service.readers.dialect import SEPARATORS, Dialect, lines
from service.readers.layout import TYPICAL_ROWS, Layout, find_layout, typical_cells
from service.readers.limits import MAX_CELLS, MAX_ROWS, check_shape
from service.readers.options import Options
from service.readers.sheets import table_of
from service.readers.spelling import MARKS, is_value, likely_decimal
from service.readers.table import Table

BLOCK_BYTES = 2**20
ZLIB_STARTS = ("x\x01", "x^")  # Polars takes a file that starts so for a compressed one.


def read(path: Path, options: Options) -> Table:
    dialect = Dialect.of(path, options)
    rows = list(dialect.rows(dialect.head))
    layout = find_layout(rows, options)
    body = [row for row in rows[layout.start :] if any(row)]
    if dialect.separator != "comma" and _has_row_names(body, layout):
        layout.names.insert(0, "")
        layout.labels.insert(0, "")
        layout.warnings.append(
            Notice("row_names", "The header is one name short, so the rows' names come first.")
        )
    decimal = options.decimal or likely_decimal(typical_cells(body))
    style = Style(options, decimal, dialect.separator == "semicolon")
    count = None if options.last_row is None else max(0, options.last_row - layout.start)

    if _suits_polars(dialect, len(rows)):
        offset = len("".join(dialect.head[: layout.start]).encode())
        with suppress(pl.exceptions.PolarsError):
            frame = _parsed(
                path, SEPARATORS[dialect.separator], layout.start, offset, count, layout, body, style
            )
            return table_of(frame, layout, style)
    with TemporaryDirectory() as folder:
        tidy = Path(folder, "tidy.tsv")
        with tidy.open("w", encoding="utf-8", newline="") as file:
            file.write("\n")  # Whatever the first cell is, this is then no compressed file.
            csv.writer(file, delimiter="\t").writerows(islice(_checked_rows(path, dialect, layout), count))
        return table_of(_parsed(tidy, "\t", 1, 0, None, layout, body, style), layout, style)


def _has_row_names(body: list[list[str]], layout: Layout) -> bool:
    """R's write.table gives the column of row names no place in the header."""
    names = [row[0] for row in body if len(row) == len(layout.names) + 1]
    if not body or len(set(names)) < len(body) or not any(row[-1] for row in body):
        return False
    return all(name.isdecimal() or not is_value(name) for name in names)


def _suits_polars(dialect: Dialect, rows: int) -> bool:
    """Whether Polars splits the file as its first lines were split."""
    return (
        dialect.encoding == "utf-8"
        and dialect.separator != "space"
        and len(dialect.head) == rows
        and not dialect.head[0].startswith(ZLIB_STARTS)
        and not any(
            line.endswith("\r") or f'{SEPARATORS[dialect.separator]} "' in line for line in dialect.head
        )
    )


def _checked_rows(path: Path, dialect: Dialect, layout: Layout) -> Iterator[list[str]]:
    """The rows of data by Python's reader, which is slower but takes more dialects and can name a bad row."""
    width = len(layout.names)
    rows = islice(dialect.rows(lines(path, dialect.encoding), strict=True), layout.start, None)
    for count, row in enumerate(rows, start=1):
        if len(row) > width and any(row[width:]):
            raise InputError(
                "file",
                f"Row {layout.start + count:,} has {len(row):,} cells, but the table has {width:,} columns. "
                f"Quote any cell with a {dialect.separator} in it, or set `separator` or `last_row`.",
            )
        yield row[:width]


def _parsed(
    path: Path,
    separator: str,
    skip: int,
    offset: int,
    count: int | None,
    layout: Layout,
    body: list[list[str]],
    style: Style,
) -> pl.DataFrame:
    """Columns that start with plain numbers are parsed as such; if that fails, all are left as text."""
    width = len(layout.names)
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        if count is not None:
            check_shape(min(count, len(content)), width)
        elif len(content) > min(MAX_ROWS, MAX_CELLS // width):
            check_shape(_count_lines(content) - skip, width)
        # Polars would read 1.234 as a little over one, even among decimal commas.
        doubt = style.likely_decimal == "comma" or (style.points_may_group and not style.likely_decimal)
        plain = set() if doubt and content.find(b".", offset) >= 0 else _plain_columns(body, layout, style)

    def parse(numeric: set[int]) -> pl.DataFrame:
        return pl.read_csv(
            path,
            glob=False,
            has_header=False,
            separator=separator,
            skip_lines=skip,
            n_rows=count,
            schema={f"column_{c + 1}": pl.Float64 if c in numeric else pl.String for c in range(width)},
            missing_columns="insert",
            null_values=style.gaps,
            decimal_comma=style.likely_decimal == "comma",
        )

    if plain:
        with suppress(pl.exceptions.ComputeError):
            return parse(plain)
    return parse(set())


def _count_lines(content: mmap.mmap) -> int:
    blocks = (content[at : at + BLOCK_BYTES] for at in range(0, len(content), BLOCK_BYTES))
    return sum(int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n"))) for block in blocks) + 1


def _plain_columns(body: list[list[str]], layout: Layout, style: Style) -> set[int]:
    mark, gaps = MARKS[style.likely_decimal or "point"], set(style.gaps)

    def is_plain(column: int) -> bool:
        try:
            for row in body[:TYPICAL_ROWS]:
                if column < len(row) and row[column] not in gaps:
                    float(row[column].replace(mark, "."))
        except ValueError:
            return False
        return True

    return set(filter(is_plain, layout.valued))
