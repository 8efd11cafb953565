"""What every path is asked, and what it answers."""

import math
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import combinations_with_replacement, pairwise
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from kde_core.arrays import Floats, Integers
from kde_core.kernels import Kernel, Shape


@dataclass(frozen=True)
class Queries:
    """Points of shape (m, d), or the evenly spaced, rising axes of a grid."""

    given: Floats | tuple[Floats, ...]

    @property
    def axes(self) -> tuple[Floats, ...] | None:
        return self.given if isinstance(self.given, tuple) else None

    @property
    def shape(self) -> tuple[int, ...]:
        return (len(self.given),) if self.axes is None else tuple(map(len, self.axes))

    def __len__(self) -> int:
        return math.prod(self.shape)

    @cached_property
    def points(self) -> Floats:
        """Shape (m, d). On a grid, the last axis runs fastest."""
        if not isinstance(self.given, tuple):
            return self.given
        points = np.empty((*self.shape, len(self.given)))
        for axis, values in enumerate(np.ix_(*self.given)):
            points[..., axis] = values
        return points.reshape(len(self), -1)


class Response(NamedTuple):
    """z = (y - centre) / scale, left unformed: one more pass over the rows would slow a fast sum."""

    y: Floats
    centre: float = 0.0
    scale: float = 1.0


NO_RESPONSE = Response(np.empty(0))


@dataclass(frozen=True)
class KernelSum:
    """For each query q, channel c and monomial p, the sum over rows i of weights[i] z_i^c k(u) u^p.

    Here k is the kernel's profile, with k(0) = 1, and u = (x_i - q) / (bandwidth row_scales[i]
    query_scales[q]). All arrays are contiguous float64.
    """

    x: Floats  # (n, d)
    queries: Queries
    kernel: Kernel
    bandwidth: Floats  # (d,)
    shape: Shape = "radial"
    weights: Floats | None = None  # (n,), in [0, 1], or None for ones.
    response: Response = NO_RESPONSE  # Needed if there are several channels.
    degrees: tuple[int, ...] = (0,)  # Each channel's highest monomial, falling. Higher sums mean nothing.
    row_scales: Floats | None = None  # (n,), positive
    query_scales: Floats | None = None  # (m,), positive
    leave_out: bool = False  # The queries are the rows, and none counts towards its own sum.
    extent: tuple[Floats, Floats] | None = None  # The ends of x on each axis, if they are known already.
    origins: Floats | None = None  # (m, d): where the monomials are 0, if not at the queries.
    layouts: dict[Any, Any] | None = (
        None  # Shared by sums that differ only in bandwidth, to keep their tiles.
    )

    @property
    def dims(self) -> int:
        return int(self.x.shape[1])

    @property
    def channels(self) -> int:
        return len(self.degrees)

    @property
    def degree(self) -> int:
        return self.degrees[0]

    @property
    def terms(self) -> int:
        return math.comb(self.dims + self.degree, self.degree)

    @property
    def wanted(self) -> Integers:
        """For each channel, how many of the monomials are asked for."""
        return np.array([math.comb(self.dims + degree, degree) for degree in self.degrees])

    @property
    def unweighted(self) -> bool:
        """Whether there is one channel, in which every row counts once."""
        return self.weights is None and self.channels == 1

    def channel_weights(self, rows: NDArray[np.integer] | slice = slice(None)) -> Floats:
        """What some rows weigh in each channel, as shape (channels, rows)."""
        table = np.empty((self.channels, len(self.x[rows] if isinstance(rows, slice) else rows)))
        table[0] = 1.0 if self.weights is None else self.weights[rows]
        if self.channels > 1:
            z = np.subtract(self.response.y[rows], self.response.centre, out=table[-1])
            z /= self.response.scale
            for lower, higher in pairwise(table):
                np.multiply(lower, z, out=higher)
        return table


@cache
def monomials(dims: int, degree: int) -> tuple[tuple[int, ...], ...]:
    """The monomials in order, each as the axes multiplied: (), (0,), (1,), (0, 0), (0, 1), ..."""
    return tuple(
        axes for power in range(degree + 1) for axes in combinations_with_replacement(range(dims), power)
    )


class FastPath(Protocol):
    """A module that evaluates some kinds of sum in near-linear time. It is never asked to leave a row out."""

    def seconds(self, problem: KernelSum) -> float:
        """The rough cost on one core, or infinity for a problem of another kind."""

    def evaluate(self, problem: KernelSum) -> tuple[Floats, Floats]:
        """The sums, (m, channels, terms), and bounds on the errors of the first channel's, (m, terms)."""
