"""What every reader returns, and how that becomes a dataset."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from kde_core.problems import Notice
from kde_core.work import in_pieces
from service.readers.limits import MAX_NAME_CHARACTERS, check_limit
from worker.datasets import NO_WORD, Array, Column, ColumnType, Dataset, Spillover, Words, column_arrays

SECONDS_A_CELL = 5e-9


@dataclass
class Cells:
    """One column as it was read: numbers with NaN where missing, or codes into `words`."""

    name: str
    values: Array
    type: ColumnType = "number"
    label: str | None = None
    words: Words | None = None
    problem: str | None = None


@dataclass
class Table:
    columns: list[Cells]
    warnings: list[Notice] = field(default_factory=list)
    spillover: Spillover | None = None

    def dataset(self, name: str, sha256: str) -> Dataset:
        self._name_columns()
        count, rows = len(self.columns), len(self.columns[0].values)
        pieces = in_pieces(
            count, rows * count * SECONDS_A_CELL, lambda a, b: [_described(c) for c in self.columns[a:b]]
        )
        arrays: dict[str, Array] = {}
        for place, cells in enumerate(self.columns):
            arrays |= column_arrays(place, cells.values, cells.words)
        columns = tuple(column for piece in pieces for column in piece)
        return Dataset(name, sha256, rows, columns, arrays, self.spillover, tuple(self.warnings))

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


def _described(cells: Cells) -> Column:
    values = cells.values
    if cells.type == "text":
        missing = int(np.count_nonzero(values == NO_WORD))
        return Column(cells.name, cells.label, "text", missing, problem=cells.problem)
    low, high = values.min(), values.max()
    if np.isfinite(low) and np.isfinite(high):
        finite = values.copy()
    else:
        finite = values[np.isfinite(values)]
        if not len(finite):
            return Column(cells.name, cells.label, cells.type, len(values))
        low, high = finite.min(), finite.max()
    missing = len(values) - len(finite)
    return Column(cells.name, cells.label, cells.type, missing, float(low), _median(finite), float(high))


def _median(scratch: Array) -> float:
    """NumPy's own partitions at two places, which is several times slower, and rounds to the array's type."""
    middle = len(scratch) // 2
    scratch.partition(middle)
    upper = float(scratch[middle])
    return upper if len(scratch) % 2 else float(scratch[:middle].max()) / 2 + upper / 2
