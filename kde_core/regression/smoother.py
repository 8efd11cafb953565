"""A local polynomial smoother, and what it gives at a set of points."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from kde_core.arrays import Floats, Integers
from kde_core.kernels import Kernel
from kde_core.sums import least_squares
from kde_core.sums.problem import monomials


@dataclass(frozen=True)
class Smoother:
    """A polynomial of `degree`, fitted under `kernel`.

    The window is `bandwidth` wide, or if `neighbours` is set, that many times the distance to that nearest
    row.
    """

    kernel: Kernel
    degree: int
    bandwidth: Floats
    neighbours: int | None = None
    with_spread: bool = False
    with_slopes: bool = False

    def empty_table(self, count: int) -> Floats:
        return np.zeros((least_squares.SLOPES + self.with_slopes * len(self.bandwidth), count))


@dataclass(frozen=True)
class Fit:
    """Names for the rows of a solver's table. All are in units of z, and slopes are per bandwidth."""

    table: Floats

    @property
    def mean(self) -> Floats:
        return self.table[least_squares.MEAN, :]

    @property
    def influence(self) -> Floats:
        return self.table[least_squares.INFLUENCE, :]

    @property
    def degrees_lost(self) -> Floats:
        return self.table[least_squares.DEGREES_LOST, :]

    @property
    def spread(self) -> Floats:
        return self.table[least_squares.SPREAD, :]

    @property
    def gains(self) -> Floats:
        """The variance of the fit if each row's were 1, and if it were the row's noise."""
        return self.table[least_squares.GAINS : least_squares.SLOPES]

    @property
    def slopes(self) -> Floats:
        return self.table[least_squares.SLOPES :]


@cache
def products(dims: int, degree: int) -> Integers:
    """For each two terms of the polynomial, the place of their product among the monomials."""
    place = {axes: index for index, axes in enumerate(monomials(dims, 2 * degree))}
    terms = monomials(dims, degree)
    return np.array([[place[tuple(sorted(left + right))] for right in terms] for left in terms])


@cache
def factors(dims: int, degree: int) -> Integers:
    """For each term of the polynomial: an earlier term and an axis whose product it is, and its degree."""
    terms = monomials(dims, degree)
    return np.array([(0, 0, 0), *((terms.index(axes[:-1]), axes[-1], len(axes)) for axes in terms[1:])])
