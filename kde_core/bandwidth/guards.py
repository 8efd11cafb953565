"""Guards against what breaks the textbook selectors on real data: saturation, rounding and outliers.

They steer the choice of a bandwidth only. The estimate itself uses every row.
"""

import numpy as np

from kde_core.arrays import Floats
from kde_core.bandwidth.column import Column, median
from kde_core.inputs import Sample
from kde_core.problems import Notice

PILE_ROWS = 5
PILE_RATIO = 3
PILE_NEIGHBOURS = 10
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
    return pile_ups(Column.of(x))


def without_pile_ups(column: Column, name: str = "x") -> tuple[Column, tuple[Notice, ...]]:
    """The column with its pile-ups set aside, and a warning for each."""
    low, high = pile_ups(column)
    ends = ((low, "minimum", column.values[0]), (high, "maximum", column.values[-1]))
    warnings = tuple(
        Notice(
            "pile_up",
            f"{count:,} rows are piled up at the {end} of {name}, {value:.6g}, as when a detector saturates. "
            "They count in the density, but not in the choice of its bandwidth.",
        )
        for count, end, value in ends
        if count
    )
    return column.between(low, len(column.values) - high), warnings


def resolution(column: Column) -> float:
    """The median over the rows of the gap to the nearest distinct value."""
    return median(column.gaps.copy())


def resolution_warning(step: float, name: str = "x") -> Notice:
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
