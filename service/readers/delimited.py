"""CSV, TSV and their kin. The first lines settle the layout, and Polars reads the rest."""

import csv
import mmap
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import polars as pl

from kde_core.problems import InputError, Notice
from service.readers.cells import Style
from service.readers.dialect import SEPARATORS, STATED, Dialect, lines
from service.readers.encoding import as_utf8
from service.readers.layout import TYPICAL_ROWS, Layout, find_layout, shown, typical_cells
from service.readers.limits import MAX_CELLS, MAX_ROWS, check_shape
from service.readers.options import Options
from service.readers.sheets import empty_rows, table_of
from service.readers.spelling import MARKS, ZERO_PADDED, is_value, likely_decimal
from service.readers.table import Table

BLOCK_BYTES = 2**18
CHECK_EVERY = 2**16  # Rows.
ZLIB_STARTS = ("x\x01", "x^")  # Polars takes a file that starts so for a compressed one.


def read(path: Path, options: Options) -> Table:
    with TemporaryDirectory() as folder:
        return _read(as_utf8(path, options.encoding, Path(folder)), options, Path(folder))


def _read(path: Path, options: Options, folder: Path) -> Table:
    dialect = Dialect.of(path, options)
    rows = list(dialect.rows(dialect.head))
    if rows and dialect.head[0].rstrip("\r\n") in STATED:
        rows[0] = []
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
    count = None if options.last_row is None else options.last_row - layout.start
    check_shape(len(body), len(layout.names))
    _check_header(body, layout, dialect, options)

    if _suits_polars(dialect, len(rows)):
        with suppress(pl.exceptions.PolarsError, pl.exceptions.PanicException):
            source = Source(path, SEPARATORS[dialect.separator], dialect.head[: layout.start], count)
            return source.table(body, layout, style)
    tidy = Source(folder / "tidy.tsv", "\t", ["\n"], None)
    with tidy.path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(tidy.above)  # Whatever the first cell is, this is then no compressed file.
        csv.writer(file, delimiter="\t").writerows(islice(_checked_rows(path, dialect, layout), count))
    return tidy.table(body, layout, style)


@dataclass(frozen=True)
class Source:
    """A file as Polars can read it: `count` rows, or all, under the lines `above`."""

    path: Path
    separator: str
    above: list[str]
    count: int | None

    def table(self, head: list[list[str]], layout: Layout, style: Style) -> Table:
        """The columns whose `head` is plain numbers are parsed as such, and the others left as written."""
        width, plain = len(layout.names), _plain_columns(head, layout, style)
        with self.path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
            if len(content) > min(MAX_ROWS, MAX_CELLS // width):
                check_shape(min(_count_lines(content) - len(self.above), self.count or len(content)), width)
            # Polars would read 1.234 as a little over one, even among decimal commas.
            if style.doubts_points and content.find(b".", len("".join(self.above).encode())) >= 0:
                plain = set()

        # Each spelling of a gap slows Polars by a tenth, so it gets only those seen so far.
        gaps = list({*(style.options.missing or ()), *set(style.gaps).intersection(chain(*head))} - {""})
        columns = self._parsed(width, plain, gaps, comma=style.likely_decimal == "comma").get_columns()
        empty = empty_rows(columns)
        if gaps and empty.any():  # A row of NA is parsed as an empty one is.
            first = empty.arg_true()[0]
            written = self._scan(width, set()).slice(first).collect().get_columns()
            empty = empty.head(first).append(empty_rows(written))
        return table_of(columns, empty, layout, style)

    def _parsed(self, width: int, plain: set[int], gaps: list[str], comma: bool) -> pl.DataFrame:
        with suppress(pl.exceptions.ComputeError):
            return self._scan(width, plain, null_values=gaps or None, decimal_comma=comma).collect()
        # A cell further down is no plain number, so the columns that may have it are taken as written.
        frame = self._scan(width, plain, decimal_comma=comma, ignore_errors=True).collect()
        worded = [column.name for column in frame if column.has_nulls()]
        return frame.with_columns(self._scan(width, set()).select(worded).collect())

    def _scan(self, width: int, plain: set[int], **options: Any) -> pl.LazyFrame:
        return pl.scan_csv(
            self.path,
            glob=False,
            has_header=False,
            separator=self.separator,
            skip_lines=len(self.above),
            n_rows=self.count,
            schema={f"column_{c + 1}": pl.Float64 if c in plain else pl.String for c in range(width)},
            missing_columns="insert",
            **options,
        )


def _check_header(body: list[list[str]], layout: Layout, dialect: Dialect, options: Options) -> None:
    """A name with the separator in it would put every later name over the wrong column."""
    cells = max(map(len, body))
    if any(layout.names[cells:]) and (dialect.separator == "space" or options.header_row is None):
        cure = (
            "set `header_row` to 0 and `first_row`"
            if dialect.separator == "space"
            else "if the last columns are just empty, set `header_row`"
        )
        raise InputError(
            "header_row",
            f"The header, {shown(layout.names)}, has more names than the rows have cells ({cells:,}). "
            f"Quote any name with a {dialect.separator} in it, or {cure}.",
        )


def _has_row_names(body: list[list[str]], layout: Layout) -> bool:
    """R's write.table gives the column of row names no place in the header."""
    names = [row[0] for row in body if len(row) == len(layout.names) + 1]
    if not body or len(set(names)) < len(body) or not any(row[-1] for row in body):
        return False
    return names == [str(place + 1) for place in range(len(names))] or not any(map(is_value, names))


def _suits_polars(dialect: Dialect, rows: int) -> bool:
    """Whether Polars splits the file as its first lines were split."""
    return (
        dialect.separator != "space"
        and len(dialect.head) == rows
        and not dialect.head[0].startswith(ZLIB_STARTS)
        and not any(
            line.endswith("\r") or f'{SEPARATORS[dialect.separator]} "' in line for line in dialect.head
        )
    )


def _checked_rows(path: Path, dialect: Dialect, layout: Layout) -> Iterator[list[str]]:
    """The rows of data by Python's reader, which is slower but takes more dialects and can name a bad row."""
    width = len(layout.names)
    rows = islice(dialect.rows(lines(path), strict=True), layout.start, None)
    for count, row in enumerate(rows, start=1):
        if len(row) > width and any(row[width:]):
            raise InputError(
                "file",
                f"Row {layout.start + count:,} has {len(row):,} cells, but the table has {width:,} columns. "
                f"Quote any cell with a {dialect.separator} in it, or set `separator` or `last_row`.",
            )
        if dialect.separator == "space" and len(row) < width and any(map(is_value, row)) and row[0] != "#":
            raise InputError(
                "file",
                f"Row {layout.start + count:,} has {len(row):,} of {width:,} cells, and spaces do not show "
                "which are missing. Write NA in each gap, or set `last_row`.",
            )
        if not count % CHECK_EVERY:
            check_shape(count, width)
        yield row[:width]


def _count_lines(content: mmap.mmap) -> int:
    octets = np.frombuffer(content, np.uint8)[:-1]  # The last byte ends a line, whatever it is.
    blocks = (octets[at : at + BLOCK_BYTES] for at in range(0, len(octets), BLOCK_BYTES))
    return sum(int(np.count_nonzero(block == ord("\n"))) for block in blocks) + 1


def _plain_columns(body: list[list[str]], layout: Layout, style: Style) -> set[int]:
    mark, gaps = MARKS[style.likely_decimal or "point"], set(style.gaps)

    def is_plain(column: int) -> bool:
        try:
            for row in body[:TYPICAL_ROWS]:
                if column < len(row) and row[column] not in gaps:
                    float(row[column].replace(mark, "."))
                    if row[column][0] == "0" and re.match(ZERO_PADDED, row[column]):
                        return False
        except ValueError:
            return False
        return True

    return set(filter(is_plain, layout.valued))
