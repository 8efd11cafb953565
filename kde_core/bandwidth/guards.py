"""Guards against what breaks the textbook selectors on real data: saturation, rounding and outliers.

They steer the choice of a bandwidth only. The estimate itself uses every row.
"""

import math

import numpy as np

from kde_core.arrays import Flags, Floats
from kde_core.column import Column, median
from kde_core.inputs import Sample
from kde_core.problems import Notice

PILE_ROWS = 5
PILE_RATIO = 3
PILE_NEIGHBOURS = 10
INNER_PILE_RATIO = 10  # Stricter, since any of many values might pass by chance.
ISOLATION = 2  # Bandwidths from the nearest distinct row beyond which a row is isolated.


def pile_ups(column: Column) -> tuple[int, int]:
    """How many rows are piled up at the minimum, and how many at the maximum.

    A pile has at least 5 rows, and over 3 times the mean count of the next 10 distinct values. Where setting
    the piles aside would leave no spread, they are the data, and count as 0.
    """
    values = column.values
    low, high = _pile(values, from_top=False), _pile(values, from_top=True)
    rest = column.between(low, len(values) - high) if low + high < len(values) else None
    return (low, high) if rest is not None and rest.has_spread else (0, 0)


def sample_pile_ups(sample: Sample) -> tuple[int, int]:
    """`pile_ups` of a one-dimensional sample, which is sorted only if an end is repeated."""
    x = sample.x[:, 0]
    if max(np.count_nonzero(x == end[0]) for end in (sample.low, sample.high)) < PILE_ROWS:
        return 0, 0
    return pile_ups(Column(sample.columns[0].values))


def without_pile_ups(column: Column, name: str) -> tuple[Column, tuple[Notice, ...]]:
    """The column with its pile-ups set aside, those inside it too, and a warning for each."""
    (low, high), values = pile_ups(column), column.values
    places = [
        (low, f"the minimum of {name}, {values[0]:.6g}"),
        (high, f"the maximum of {name}, {values[-1]:.6g}"),
    ]
    column = column.between(low, len(values) - high)
    piled = _inner_piles(column.values)
    if piled is not None and (rest := column.only(~piled)).has_spread:
        values = column.values[piled]
        more = "" if values[0] == values[-1] else " and others"
        column, places = rest, [*places, (len(values), f"the value {values[0]:.6g}{more} of {name}")]
    consequence = "They count in the density, but not in the choice of its bandwidth."
    return column, tuple(
        Notice("pile_up", f"{count:,} rows are piled up at {place}. {consequence}")
        for count, place in places
        if count
    )


def resolution(column: Column) -> float:
    """The median over the rows of the gap to the nearest distinct value."""
    return median(column.gaps())


def resolution_warning(step: float, name: str) -> Notice:
    return Notice(
        "resolution",
        f"The values of {name} lie about {step:.6g} apart. The bandwidth was held at that resolution, since "
        "a smaller one would show each value as a peak.",
    )


def isolation_warning(count: int) -> Notice:
    return Notice(
        "isolated_rows",
        f"Rows far from all others ({count:,} of them) count in the density, but were not scored in the "
        "choice of its bandwidth, which they would inflate. Set robust to false to score them.",
    )


def _pile(values: Floats, from_top: bool) -> int:
    """The count of the value at one end if it is a pile, else 0."""
    counts: list[int] = []
    while len(counts) <= PILE_NEIGHBOURS and (seen := sum(counts)) < len(values):
        if from_top:
            counts.append(len(values) - seen - int(np.searchsorted(values, values[-1 - seen])))
        else:
            counts.append(int(np.searchsorted(values, values[seen], side="right")) - seen)
        if counts[0] < PILE_ROWS:
            return 0
    pile, *following = counts
    return pile if pile * len(following) > PILE_RATIO * sum(following) else 0


def _inner_piles(values: Floats) -> Flags | None:
    """Which rows share a value that far outnumbers its neighbours, as zeros often do, if any.

    Over sqrt(n) equal rows outweigh the noise in a selector's sums, and drag it to a bandwidth near 0.
    """
    least = max(PILE_ROWS, math.isqrt(len(values)))
    if not (values[least - 1 :] == values[: 1 - least]).any():
        return None
    counts = np.diff(np.flatnonzero(values[1:] != values[:-1]) + 1, prepend=0, append=len(values))
    big = np.flatnonzero(counts >= least)
    around = big[:, None] + np.r_[-PILE_NEIGHBOURS:0, 1 : PILE_NEIGHBOURS + 1]
    piled = np.zeros(len(counts), bool)
    piled[big] = counts[big] > INNER_PILE_RATIO * counts.take(around, mode="clip").max(axis=1)
    return np.repeat(piled, counts) if piled.any() else None
