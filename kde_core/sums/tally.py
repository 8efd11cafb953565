"""The sum of weights between edges: a kernel sum whose kernels are bins."""

import numpy as np

from kde_core.arrays import Floats
from kde_core.sums.compiler import compiled_as_written

SECONDS_PER_ROW = 2e-9
FEW_BINS = 8  # Among fewer, it is quickest to compare a row with every edge.


def tally(x: Floats, weights: Floats | None, edges: Floats) -> Floats:
    """The weight in each bin [edges[j], edges[j + 1]), the last one closed. Rows outside count nowhere.

    O(n) for even edges, O(n log bins) for any others. Edges must rise.
    """
    counts = np.zeros(len(edges) - 1)
    _tally(x, np.empty(0) if weights is None else weights, edges, counts)
    return counts


@compiled_as_written
def _tally(x: Floats, weights: Floats, edges: Floats, counts: Floats) -> None:
    low, high, last = edges[0], edges[-1], len(counts) - 1
    bins_per_unit = len(counts) / (high - low)
    for row in range(len(x)):
        value = x[row]
        if not low <= value <= high:
            continue
        found = 0
        if last < FEW_BINS:
            for inner in range(1, last + 1):
                found += edges[inner] <= value
        else:
            guess = (value - low) * bins_per_unit
            found = int(guess) if guess < last else last
            if not edges[found] <= value < edges[found + 1]:
                found, above = 0, last + 1
                while above - found > 1:
                    middle = (found + above) // 2
                    found, above = (middle, above) if edges[middle] <= value else (found, middle)
        counts[found] += weights[row] if len(weights) else 1.0
