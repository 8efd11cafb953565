"""Results as files: tidy CSV for spreadsheets and data frames, lossless NPZ for NumPy."""

from __future__ import annotations

import io
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Any

import numpy as np
import orjson

if TYPE_CHECKING:
    import polars as pl

FORMULA = r"^(\s*[=+\-@]|[\t\r])"  # A spreadsheet would run text that starts so, unless an apostrophe leads.


def to_json(document: object) -> bytes:
    """NaN and infinities become null. Arrays that orjson cannot write, such as text, go through lists."""
    return orjson.dumps(document, default=_as_list, option=orjson.OPT_SERIALIZE_NUMPY)


def _as_list(array: Any) -> Any:
    return array.tolist()


def to_csv(*tables: Mapping[str, Any]) -> bytes:
    """The rows of all `tables` under one header, which holds every column that any of them has.

    A column is an array, or a plain value that repeats down its table; a table of plain values alone is one
    row. None, NaN and the columns that a table lacks are empty cells.
    """
    import polars as pl

    lengths = [next((len(c) for c in table.values() if isinstance(c, np.ndarray)), 1) for table in tables]
    columns = {name: _column([table.get(name) for table in tables], lengths) for name in _header(tables)}
    file = io.BytesIO()
    if columns:
        pl.DataFrame({_cell(name): column for name, column in columns.items()}).write_csv(file)
    return file.getvalue()


def _header(tables: Sequence[Mapping[str, Any]]) -> list[str]:
    """Every column's name. One that earlier tables lack goes after its left neighbour in its own."""
    header: list[str] = []
    for names in dict.fromkeys(map(tuple, tables)):
        known, previous = set(header), None
        after: dict[str | None, list[str]] = {}
        for name in names:
            if name in known:
                previous = name
            else:
                after.setdefault(previous, []).append(name)
        header = after.get(None, []) + [each for name in header for each in (name, *after.get(name, ()))]
    return header


def _column(parts: list[Any], lengths: list[int]) -> pl.Series:
    """One column of all tables. Neighbouring parts of one type are joined first, which is far quicker."""
    import polars as pl

    runs = []
    for kind, run in groupby(zip(parts, lengths, strict=True), key=lambda pair: _array_kind(pair[0])):
        values, counts = zip(*run, strict=True)
        if kind is None:
            cells = pl.Series([_cell(value) for value in values], dtype=pl.String)
            runs.append(cells.gather(np.repeat(np.arange(len(counts)), counts)))
        else:
            series = pl.Series(np.concatenate(values), nan_to_null=True)
            runs.append(series.str.replace(FORMULA, "'$1") if kind == "U" else series)
    return runs[0] if len(runs) == 1 else pl.concat([run.cast(pl.String) for run in runs], rechunk=True)


def _array_kind(part: object) -> str | None:
    return part.dtype.kind if isinstance(part, np.ndarray) else None


def _cell(value: object) -> Any:
    if isinstance(value, str):
        return f"'{value}" if re.match(FORMULA, value) else value or None
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return None
    return str(value).lower()


def to_npz(result: Mapping[str, Any]) -> bytes:
    """Every field of a result as an array that loads without pickle, named by its path: `band.lower`.

    `provenance` is one JSON text, since it holds nulls, and keys that users chose.
    """
    fields = dict(result)
    if "provenance" in fields:
        fields["provenance"] = to_json(fields["provenance"]).decode()
    file = io.BytesIO()
    arrays = {path: leaf for name, field in fields.items() for path, leaf in _leaves(name, field)}
    np.savez(file, allow_pickle=False, **arrays)
    return file.getvalue()


def _leaves(path: str, value: Any) -> Iterator[tuple[str, Any]]:
    if _are_records(value):  # As columns, so that `peaks.location` is one array.
        value = {name: [record[name] for record in value] for name in value[0]}
    if isinstance(value, dict):
        for name, field in value.items():
            yield from _leaves(f"{path}.{name}", field)
    elif isinstance(value, list) and not all(map(np.isscalar, value)):
        for index, item in enumerate(value):
            yield from _leaves(f"{path}.{index}", item)
    elif value is not None:
        yield path, np.asarray(value)


def _are_records(value: Any) -> bool:
    return (
        isinstance(value, list)
        and bool(value)
        and all(isinstance(item, dict) and item.keys() == value[0].keys() for item in value)
    )
