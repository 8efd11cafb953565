"""Equal rows merged into one site each, so that ties cost nothing."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from kde_core import work
from kde_core.arrays import Flags, Floats, Integers
from kde_core.sums.compiler import compiled_as_written

_ROWS_AT_ONCE = 1 << 20
_ALWAYS_MERGED = 20_000  # Fewer rows are merged sooner than they are sampled.
_BLOCK = 256
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)  # Multiplying by 2^64 over the golden ratio spreads keys evenly.


@dataclass(frozen=True)
class Sites:
    """The `points` at which some rows stand, in the order they first appear.

    `merged` has the site of each row, or is None where each row is its own.
    """

    points: Floats
    merged: Integers | None = None

    @classmethod
    def of(cls, rows: Floats) -> "Sites":
        """Equal rows are merged if that saves more than it costs: not if they are few."""
        return cls(rows) if _ties_are_rare(rows) else cls.distinct(rows)

    @classmethod
    def distinct(cls, rows: Floats) -> "Sites":
        """No two sites are equal."""
        table = np.zeros(1 << (len(rows) * 3 // 2).bit_length(), np.uint32)
        of_row, is_first, count = np.empty(len(rows), np.int64), np.zeros(len(rows), bool), 0
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            with work.stage(0):
                count = _merge(rows[: start + _ROWS_AT_ONCE], start, count, table, of_row, is_first)
        return cls(rows) if count == len(rows) else cls(rows.compress(is_first, axis=0), of_row)

    @property
    def of_row(self) -> Integers:
        return np.arange(len(self.points)) if self.merged is None else self.merged

    @cached_property
    def counts(self) -> Floats:
        """The number of rows at each site."""
        return (
            np.ones(len(self.points)) if self.merged is None else np.bincount(self.merged).astype(np.float64)
        )

    def total(self, values: Floats) -> Floats:
        """The sums at each site of values whose last axis runs over the rows."""
        if self.merged is None:
            return values
        return np.apply_along_axis(lambda each: np.bincount(self.of_row, each), -1, values)

    def for_each_row(self, values: Floats) -> Floats:
        """From values whose first axis runs over the sites."""
        return values if self.merged is None else values.take(self.merged, axis=0)


def _ties_are_rare(rows: Floats) -> bool:
    """Judged by a sample, which would hold 32 equal pairs if the average row had one twin."""
    if len(rows) < _ALWAYS_MERGED:
        return False
    size = 8 * math.isqrt(len(rows))
    sample = rows.take(np.random.default_rng(0).choice(len(rows), size, replace=False), axis=0)
    return size - len(Sites.distinct(sample).points) <= 3


@compiled_as_written
def _merge(
    rows: Floats, start: int, count: int, table: NDArray[np.uint32], of_row: Integers, is_first: Flags
) -> int:
    """Look up the rows from `start` on, add those that are new, and return the count of sites.

    A slot of the hash `table` holds the first row of a site, counted from 1.
    """
    mask, dims = len(table) - 1, rows.shape[1]
    for first in range(start, len(rows), _BLOCK):
        block = range(first, min(first + _BLOCK, len(rows)))
        for row in block:
            key = np.uint64(0)
            for axis in range(dims):
                key = (key ^ np.float64(rows[row, axis] + 0.0).view(np.uint64)) * _GOLDEN  # -0 + 0 is 0.
                key ^= key >> np.uint64(32)
            of_row[row] = np.int64((key * _GOLDEN) >> np.uint64(32)) & mask
        for row in block:  # Only to fetch what the next loop needs: with no branch, many reads overlap.
            rival = np.maximum(np.int64(table[of_row[row]]) - 1, 0)
            is_first[row] = rows[rival, 0] != rows[row, 0]
        for row in block:
            slot = of_row[row]
            while table[slot]:
                axis = 0
                while axis < dims and rows[table[slot] - 1, axis] == rows[row, axis]:
                    axis += 1
                if axis == dims:
                    break
                slot = (slot + 1) & mask
            is_first[row] = not table[slot]
            if is_first[row]:
                table[slot], of_row[row] = row + 1, count
                count += 1
            else:
                of_row[row] = of_row[table[slot] - 1]
    return count
