"""Equal rows merged into one site each, so that ties cost nothing."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from kde_core import work
from kde_core.arrays import Floats, Integers
from kde_core.sums.compiler import compiled

_ROWS_AT_ONCE = 1 << 20
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)  # Multiplying by 2^64 over the golden ratio spreads keys evenly.


@dataclass(frozen=True)
class Sites:
    """The distinct `points` among some rows, in the order they first appear, and the site `of_row` each."""

    points: Floats
    of_row: Integers

    @classmethod
    def of(cls, rows: Floats) -> "Sites":
        table = np.zeros(1 << (len(rows) * 3 // 2).bit_length(), np.uint32)
        sites, count = cls(np.empty_like(rows), np.empty(len(rows), np.int64)), 0
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            stop = start + _ROWS_AT_ONCE
            bits = (rows[start:stop] + 0.0).view(np.uint64)  # Adding 0 turns -0 into 0.
            with work.stage(0):
                count = _merge(bits, table, sites.points.view(np.uint64), count, sites.of_row[start:stop])
        return cls(sites.points[:count], sites.of_row)

    @cached_property
    def counts(self) -> Floats:
        """The number of rows at each site."""
        return np.bincount(self.of_row).astype(np.float64)

    def total(self, values: Floats) -> Floats:
        """The sum at each site of one value for each row."""
        return np.bincount(self.of_row, values).astype(np.float64, copy=False)


@compiled
def _merge(
    rows: NDArray[np.uint64],
    table: NDArray[np.uint32],
    sites: NDArray[np.uint64],
    count: int,
    of_row: Integers,
) -> int:
    """Look each row up in a hash table of site numbers, counted from 1, and add those that are new."""
    mask = len(table) - 1
    for row in range(len(rows)):
        key = np.uint64(0)
        for axis in range(rows.shape[1]):
            key = (key ^ rows[row, axis]) * _GOLDEN
            key ^= key >> np.uint64(32)
        of_row[row] = np.int64((key * _GOLDEN) >> np.uint64(32)) & mask
    for row in range(len(rows)):
        slot = of_row[row]
        while table[slot]:
            axis = 0
            while axis < rows.shape[1] and sites[table[slot] - 1, axis] == rows[row, axis]:
                axis += 1
            if axis == rows.shape[1]:
                break
            slot = (slot + 1) & mask
        if not table[slot]:
            for axis in range(rows.shape[1]):
                sites[count, axis] = rows[row, axis]
            count += 1
            table[slot] = count
        of_row[row] = table[slot] - 1
    return count
