"""Names for the arrays that the core passes around."""

import math
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]
Scalar = TypeVar("Scalar", bound=np.generic)


def or_empty(values: Floats | None) -> Floats:
    """Compiled loops take an empty array for an absent one, and so need only one signature."""
    return np.empty(0) if values is None else values


def empty_aligned(shape: tuple[int, ...], dtype: type[Scalar]) -> NDArray[Scalar]:
    """An array that starts on a cache line, so that no vector straddles two, which would slow it."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    room = np.empty(size + 64, np.uint8)
    start = -room.ctypes.data % 64
    return room[start : start + size].view(dtype).reshape(shape)
