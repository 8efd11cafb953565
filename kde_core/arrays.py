"""Names for the arrays that the core passes around."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]


def read_only(values: Floats) -> Floats:
    """A contiguous view that cannot be written: Numba would compile a loop once for each kind of array."""
    view = np.ascontiguousarray(values).view()
    view.flags.writeable = False
    return view
