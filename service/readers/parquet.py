"""Parquet through Polars. The file declares its types, and they are kept."""

import io
from pathlib import Path

import numpy as np
import polars as pl

from kde_core.problems import InputError
from service.readers.cells import as_text
from service.readers.dates import in_days
from service.readers.limits import MAX_HEADER_BYTES, MAX_PARQUET_BYTES, check_limit, check_shape
from service.readers.options import Options
from service.readers.table import Cells, Table
from service.readers.thrift import read_struct
from worker.datasets import NO_WORD, Words

TEXT_TYPES = (pl.String, pl.Categorical, pl.Enum, pl.Boolean)
DATE_TYPES = (pl.Date, pl.Datetime)
WIDENED_TYPES = (pl.Decimal, pl.Int128, pl.UInt128, pl.Float16, pl.Null)
FOOTER_DAMAGE = (OSError, LookupError, TypeError, ValueError, OverflowError, RecursionError)

# Field numbers in parquet.thrift, of FileMetaData, RowGroup, ColumnChunk and ColumnMetaData in turn.
ROW_GROUPS = 4
CHUNKS, ROWS = 1, 3
METADATA = 3
UNCOMPRESSED_BYTES = 6


def read(path: Path, options: Options) -> Table:
    try:
        rows, size = _declared_size(path)
        check_limit(size, MAX_PARQUET_BYTES, "bytes unpacked")
        scan = pl.scan_parquet(path, glob=False, hive_partitioning=False)
        schema = scan.collect_schema()
        check_shape(rows, len(schema))
        usable = [place for place, kind in enumerate(schema.dtypes()) if _is_usable(kind)]
        if not usable:
            raise InputError("file", "No column holds numbers, dates or text. Unnest the columns first.")
        columns = scan.select(pl.nth(usable)).collect().to_dict()
        check_shape(rows := len(next(iter(columns.values()))), len(schema))
        return Table(
            [
                _cells(columns.pop(name)) if name in columns else _unusable(name, kind, rows)
                for name, kind in schema.items()
            ]
        )
    except InputError:
        raise
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, *FOOTER_DAMAGE) as error:
        cause = str(error).partition("\n")[0][:200].replace(str(path), "")
        raise InputError("file", f"This Parquet file is damaged or cut ({cause}). Save it again.") from error


def _is_usable(kind: pl.DataType) -> bool:
    return kind.is_numeric() or isinstance(kind, (*TEXT_TYPES, *DATE_TYPES, *WIDENED_TYPES))


def _cells(column: pl.Series) -> Cells:
    if isinstance(column.dtype, TEXT_TYPES):
        problem = f"The file stores it as {column.dtype.base_type()}. Save it as numbers."
        return as_text(column.name, column.cast(pl.String), problem)
    if isinstance(column.dtype, DATE_TYPES):
        return Cells(column.name, in_days(column).to_numpy(), "date")
    if isinstance(column.dtype, WIDENED_TYPES):
        column = column.cast(pl.Float64)
    return Cells(column.name, column.to_numpy())


def _unusable(name: str, kind: pl.DataType, rows: int) -> Cells:
    problem = f"The file stores it as {kind.base_type()}, which is not read. Save it as numbers."
    return Cells(name, np.full(rows, NO_WORD, np.int8), "text", words=Words.of([]), problem=problem)


def _declared_size(path: Path) -> tuple[int, int]:
    """The rows and decompressed bytes by the file's footer, which Polars does not show."""
    with path.open("rb") as file:
        file.seek(-8, io.SEEK_END)
        length = int.from_bytes(file.read(4), "little")
        if file.read() != b"PAR1":
            raise ValueError("its footer is missing")
        check_limit(length, MAX_HEADER_BYTES, "bytes of metadata", "Save it with fewer row groups.")
        file.seek(-8 - length, io.SEEK_END)
        groups = read_struct(io.BytesIO(file.read(length)))[ROW_GROUPS]
    return (
        sum(abs(group[ROWS]) for group in groups),
        sum(abs(chunk[METADATA][UNCOMPRESSED_BYTES]) for group in groups for chunk in group[CHUNKS]),
    )
