"""The Gaussian kernel's tail. SciPy has it too, but importing that takes longer than most jobs do."""

import math

import numpy as np

from kde_core.arrays import Floats
from kde_core.sums.compiler import compiled


def normal_tail(distances: Floats) -> Floats:
    """The standard normal's mass beyond each of `distances`."""
    tails = np.array(distances, np.float64, order="C")
    _replace_by_tails(tails.reshape(-1))
    return tails


@compiled
def _replace_by_tails(values: Floats) -> None:
    for place in range(len(values)):
        values[place] = math.erfc(values[place] * math.sqrt(0.5)) / 2
