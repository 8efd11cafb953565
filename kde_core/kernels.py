"""The kernels. Each is a record of a few numbers, from which its loops and constants all follow."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.polynomial import Polynomial
from numpy.polynomial.polynomial import polyval

from kde_core.arrays import Floats
from kde_core.sums.normal_tail import normal_tail

KernelName = Literal[
    "gaussian",
    "boxcar",
    "epanechnikov",
    "tricube",
    "triangular",
    "biweight",
    "triweight",
    "cosine",
    "exponential",
]
Shape = Literal["radial", "product"]


@dataclass(frozen=True)
class Kernel:
    """A profile k(r) of the distance r, in bandwidths, with k(0) = 1.

    A compact kernel is (1 - r^power)^order * factor(r^2) up to and at r = 1, for a power of 1, 2 or 3.
    Written so, it keeps its relative accuracy at the edge. The others are exp(-r^power / power), for a
    power of 1 or 2.
    """

    power: int
    compact: bool = True
    order: int = 1
    factor: tuple[float, ...] = (1.0,)

    @property
    def gaussian(self) -> bool:
        return not self.compact and self.power == 2

    def profile(self, u: Floats) -> Floats:
        """k(|u|), which is not normalised."""
        if not self.compact:
            with np.errstate(over="ignore"):
                return np.asarray(np.exp(-(np.abs(u) ** self.power) / self.power))
        r = np.minimum(np.abs(u), 1.0)
        return np.where(np.abs(u) <= 1, (1 - r**self.power) ** self.order * polyval(r * r, self.factor), 0.0)

    @cached_property
    def polynomial(self) -> Floats:
        """A compact kernel's coefficients of 1, r, r^2, ... on 0 <= r <= 1."""
        r = Polynomial([0.0, 1.0])
        return np.array(((1 - r**self.power) ** self.order * Polynomial(self.factor)(r**2)).coef)

    def reach(self, tolerance: float) -> float:
        """The distance beyond which the profile is under `tolerance`."""
        return 1.0 if self.compact else float((-self.power * math.log(tolerance)) ** (1 / self.power))

    def cdf(self, u: Floats) -> Floats:
        """The mass of the normalised one-dimensional kernel below u."""
        if self.compact:
            integral = np.append(0.0, self.polynomial / np.arange(1, len(self.polynomial) + 1))
            tail = 0.5 - polyval(np.minimum(np.abs(u), 1.0), integral) / (2 * polyval(1.0, integral))
        elif self.gaussian:
            tail = normal_tail(np.abs(u))
        else:
            tail = self.profile(u) / 2
        return np.asarray(np.where(u < 0, tail, 1 - tail))

    def squared(self) -> tuple["Kernel", float]:
        """The kernel and the scale s for which k(r)^2 is that kernel at r / s."""
        if not self.compact:
            return self, 2 ** (-1 / self.power)
        factor = tuple(np.convolve(self.factor, self.factor).tolist())
        return replace(self, order=2 * self.order, factor=factor), 1.0

    def log_volume(self, dims: int = 1, shape: Shape = "radial") -> float:
        """The logarithm of the profile's integral over all space, by which a density divides."""
        if shape == "product":
            return dims * self.log_volume()
        return math.log(dims) + log_ball_volume(dims) + self._log_moment(dims - 1)

    def volume(self, dims: int = 1, shape: Shape = "radial") -> float:
        return math.exp(self.log_volume(dims, shape))

    def variance(self, dims: int = 1, shape: Shape = "radial") -> float:
        """The variance of the normalised kernel along one axis."""
        dims = 1 if shape == "product" else dims
        return math.exp(self._log_moment(dims + 1) - self._log_moment(dims - 1)) / dims

    def roughness(self, dims: int = 1, shape: Shape = "radial") -> float:
        """R(K), the integral of the normalised kernel's square."""
        return math.exp(self._log_roughness(dims, shape))

    def canonical_ratio(self, dims: int = 1, shape: Shape = "radial") -> float:
        """The bandwidth at which this kernel smooths as much as a Gaussian of bandwidth 1."""
        against_gaussian = self._log_roughness(dims, shape) + dims * math.log(4 * math.pi) / 2
        canonical = math.exp((against_gaussian - 2 * math.log(self.variance(dims, shape))) / (dims + 4))
        return 1.0 if self.gaussian else canonical

    def _log_roughness(self, dims: int, shape: Shape) -> float:
        square, scale = self.squared()
        return square.log_volume(dims, shape) + dims * math.log(scale) - 2 * self.log_volume(dims, shape)

    def _log_moment(self, exponent: int) -> float:
        """The logarithm of the integral of k(r) r^exponent over r > 0, by gamma or beta functions."""
        if not self.compact:
            a = (exponent + 1) / self.power
            return (a - 1) * math.log(self.power) + math.lgamma(a)
        betas = (
            coefficient / math.prod((exponent + 2 * j + 1) / self.power + i for i in range(self.order + 1))
            for j, coefficient in enumerate(self.factor)
        )
        return math.log(math.factorial(self.order) * sum(betas) / self.power)


def log_ball_volume(dims: int) -> float:
    """The logarithm of the volume of the unit ball."""
    return dims * math.log(math.pi) / 2 - math.lgamma(dims / 2 + 1)


def _cosine_factor() -> tuple[float, ...]:
    """cos(pi r / 2) / (1 - r^2) as a series in r^2, whose further terms are lost in rounding."""
    cosine = [(-((math.pi / 2) ** 2)) ** j / math.factorial(2 * j) for j in range(16)]
    return (1.0, *(-math.fsum(cosine[j + 1 :]) for j in range(1, 9)))


KERNELS: dict[KernelName, Kernel] = {
    "gaussian": Kernel(power=2, compact=False),
    "boxcar": Kernel(power=2, order=0),
    "epanechnikov": Kernel(power=2),
    "tricube": Kernel(power=3, order=3),
    "triangular": Kernel(power=1),
    "biweight": Kernel(power=2, order=2),
    "triweight": Kernel(power=2, order=3),
    "cosine": Kernel(power=2, factor=_cosine_factor()),
    "exponential": Kernel(power=1, compact=False),
}
