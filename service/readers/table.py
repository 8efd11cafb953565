"""What every reader returns, and how that becomes a dataset."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import TypeVar

import numpy as np

from kde_core.problems import Notice
from kde_core.work import in_pieces
from service.readers.limits import MAX_NAME_CHARACTERS, check_limit
from worker.datasets import NO_WORD, Array, Column, ColumnType, Dataset, Spillover, Words, column_arrays

T = TypeVar("T")
R = TypeVar("R")

SECONDS_A_CELL = 2e-8


@dataclass
class Cells:
    """One column as it was read: numbers with NaN where missing, or codes into `words`."""

    name: str
    values: Array
    type: ColumnType = "number"
    label: str | None = None
    words: Words | None = None
    problem: str | None = None
    unit: str | None = None  # A sign that every cell was written with.


@dataclass
class Table:
    columns: list[Cells]
    warnings: list[Notice] = field(default_factory=list)
    spillover: Spillover | None = None

    def dataset(self, name: str) -> Dataset:
        """The table with its statistics, and as yet no hash."""
        self._name_columns()
        rows = len(self.columns[0].values)
        columns = tuple(for_each_column(self.columns, rows, _described))
        arrays: dict[str, Array] = {}
        for place, cells in enumerate(self.columns):
            arrays |= column_arrays(place, cells.values, cells.words)
        return Dataset(name, "", rows, columns, arrays, self.spillover, tuple(self.warnings))

    def _name_columns(self) -> None:
        """Give every column a name of its own."""
        for place, cells in enumerate(self.columns, start=1):
            cells.name = " ".join(cells.name.split()) or f"column_{place}"
            longest = max(len(cells.name), len(cells.label or ""))
            check_limit(
                longest, MAX_NAME_CHARACTERS, f"characters in the name of column {place}", "Shorten it."
            )
        counts = Counter(cells.name for cells in self.columns)
        repeated = [name for name, count in counts.items() if count > 1]
        for place, cells in enumerate(self.columns, start=1):
            if counts[cells.name] > 1:
                cells.label = cells.label or cells.name  # Asking by the old name then lists the choices.
                while cells.name in counts:
                    cells.name += f" (column {place})"
        if repeated:
            message = f"Several columns are named {repeated[0]!r}, so each such name now ends in its place."
            self.warnings.append(Notice("columns_renamed", message))


def for_each_column(columns: Sequence[T], rows: int, function: Callable[[T], R]) -> list[R]:
    """`function` of each column, on all threads if the table is large."""
    seconds = rows * len(columns) * SECONDS_A_CELL
    pieces = in_pieces(len(columns), seconds, lambda start, stop: list(map(function, columns[start:stop])))
    return list(chain(*pieces))


def _described(cells: Cells) -> Column:
    values = cells.values
    if cells.type == "text":
        missing = int(np.count_nonzero(values == NO_WORD))
        return Column(cells.name, cells.label, "text", missing, problem=cells.problem)
    count = int(np.count_nonzero(np.isfinite(values)))
    if not count:
        return Column(cells.name, cells.label, cells.type, len(values))
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    if np.isinf(low) or np.isinf(high):
        return _described(replace(cells, values=np.where(np.isinf(values), np.nan, values)))
    median = _median(values, count)
    return Column(cells.name, cells.label, cells.type, len(values) - count, float(low), median, float(high))


def _median(values: Array, count: int) -> float:
    """The median of the `count` values that are not NaN. One partition is far quicker than NumPy's two."""
    parted = np.partition(values, middle := count // 2)
    upper = float(parted[middle])
    lower = upper if count % 2 else float(parted[:middle].max())
    return max(lower, min(lower / 2 + upper / 2, upper))  # Halves cannot overflow, but can round outward.
