"""How large a file may be. Each reader checks before it allocates."""

from kde_core.problems import InputError

MAX_COLUMNS = 4_096
MAX_ROWS = 100_000_000
MAX_CELLS = 300_000_000
MAX_NAME_CHARACTERS = 256
MAX_HEADER_BYTES = 16 * 2**20  # An FCS TEXT segment, a Parquet footer, or one line of a text file.
MAX_PARQUET_BYTES = 4 * 2**30  # Decompressed.
MAX_XLSX_BYTES = 2**29  # Decompressed.
MAX_XLSX_TEXT = 4 * 2**30  # Cells of shared text, times the longest such text.
MAX_XLSX_CELLS = 10_000_000  # Each passes through a Python object.


def check_limit(count: int, limit: int, what: str, cure: str = "Split it, or save a part of it.") -> None:
    if count > limit:
        raise InputError("file", f"The file has {count:,} {what}, and the limit is {limit:,}. {cure}")


def check_shape(rows: int, columns: int) -> None:
    check_limit(columns, MAX_COLUMNS, "columns", "Save fewer, with one observation in each row.")
    check_limit(rows, MAX_ROWS, "rows")
    check_limit(rows * columns, MAX_CELLS, "cells")
    if rows < 1 or columns < 1:
        raise InputError("file", "The file has no rows of data. Check that it was saved in full.")
