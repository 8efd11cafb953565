"""Normal mixtures: densities that are known, so that the error of an estimate can be."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from kde_core.arrays import Floats
from kde_core.problems import InputError

MixtureName = Literal[
    "gaussian",
    "skewed",
    "strongly_skewed",
    "kurtotic",
    "outlier",
    "bimodal",
    "separated_bimodal",
    "skewed_bimodal",
    "trimodal",
    "claw",
    "double_claw",
    "asymmetric_claw",
    "asymmetric_double_claw",
    "smooth_comb",
    "discrete_comb",
]

MAX_COMPONENTS = 100
WIDEST = 1e100  # Scales lie between this and its inverse, where their squares cannot overflow.


@dataclass(frozen=True)
class Mixture:
    """The density sum_a weights[a] N(means[a], sds[a]^2). Weights are relative, and kept as shares of 1."""

    weights: Sequence[float]
    means: Sequence[float]
    sds: Sequence[float]

    def __post_init__(self) -> None:
        count = len(self.weights)
        if not 1 <= count <= MAX_COMPONENTS:
            raise InputError("mixture/weights", f"Give 1 to {MAX_COMPONENTS} components, not {count}.")
        for name, least in (("weights", 0.0), ("means", -WIDEST), ("sds", 1 / WIDEST)):
            values = tuple(map(float, getattr(self, name)))
            if len(values) != count:
                message = f"There are {count} weights but {len(values)} {name}. Give one for each component."
                raise InputError(f"mixture/{name}", message)
            for index, value in enumerate(values):
                if not least <= value <= WIDEST:
                    message = (
                        f"A mixture's {name} must lie between {least:g} and {WIDEST:g}, not at {value:g}."
                    )
                    raise InputError(f"mixture/{name}/{index}", message)
            object.__setattr__(self, name, values)
        if not (total := math.fsum(self.weights)):
            raise InputError("mixture/weights", "Every weight is 0. Give one component a positive weight.")
        object.__setattr__(self, "weights", tuple(weight / total for weight in self.weights))

    def density(self, points: ArrayLike) -> Floats:
        """The true density, in the shape of `points`."""
        offsets = np.subtract.outer(np.asarray(points, dtype=float), self.means)
        return np.asarray(normal_density(offsets, np.array(self.sds)) @ self.weights)

    def sample(self, n: int, seed: int) -> Floats:
        """`n` draws. With the same seed, a smaller sample is the start of a larger one."""
        chooser, drawer = np.random.default_rng(seed).spawn(2)
        components = chooser.choice(len(self.weights), n, p=self.weights)
        return drawer.normal(np.take(self.means, components), np.take(self.sds, components))


def normal_density(offsets: Floats | float, sds: Floats) -> Floats:
    return np.exp(-half_square(offsets, sds)) / (math.sqrt(2 * math.pi) * sds)


def half_square(offsets: Floats | float, sds: Floats) -> Floats:
    """(offsets / sds)^2 / 2, capped where exp(-it) is negligible, and slow to compute as it underflows."""
    return (np.minimum(np.abs(offsets), 36 * sds) / sds) ** 2 / 2


def _mixture(*groups: Iterable[tuple[float, float, float]]) -> Mixture:
    """From components given as (weight, mean, sd)."""
    return Mixture(*zip(*(component for group in groups for component in group), strict=True))


# Table 1 of Marron and Wand (1992), "Exact mean integrated squared error".
MIXTURES: dict[MixtureName, Mixture] = {
    "gaussian": _mixture([(1, 0, 1)]),
    "skewed": _mixture([(1 / 5, 0, 1), (1 / 5, 1 / 2, 2 / 3), (3 / 5, 13 / 12, 5 / 9)]),
    "strongly_skewed": _mixture((1 / 8, 3 * ((2 / 3) ** i - 1), (2 / 3) ** i) for i in range(8)),
    "kurtotic": _mixture([(2 / 3, 0, 1), (1 / 3, 0, 1 / 10)]),
    "outlier": _mixture([(1 / 10, 0, 1), (9 / 10, 0, 1 / 10)]),
    "bimodal": _mixture([(1 / 2, -1, 2 / 3), (1 / 2, 1, 2 / 3)]),
    "separated_bimodal": _mixture([(1 / 2, -3 / 2, 1 / 2), (1 / 2, 3 / 2, 1 / 2)]),
    "skewed_bimodal": _mixture([(3 / 4, 0, 1), (1 / 4, 3 / 2, 1 / 3)]),
    "trimodal": _mixture([(9 / 20, -6 / 5, 3 / 5), (9 / 20, 6 / 5, 3 / 5), (1 / 10, 0, 1 / 4)]),
    "claw": _mixture([(1 / 2, 0, 1)], ((1 / 10, i / 2 - 1, 1 / 10) for i in range(5))),
    "double_claw": _mixture(
        [(49 / 100, -1, 2 / 3), (49 / 100, 1, 2 / 3)], ((1 / 350, (i - 3) / 2, 1 / 100) for i in range(7))
    ),
    "asymmetric_claw": _mixture(
        [(1 / 2, 0, 1)], ((2 ** (1 - i) / 31, i + 1 / 2, 2**-i / 10) for i in range(-2, 3))
    ),
    "asymmetric_double_claw": _mixture(
        [(46 / 100, -1, 2 / 3), (46 / 100, 1, 2 / 3)],
        ((1 / 300, -i / 2, 1 / 100) for i in (1, 2, 3)),
        ((7 / 300, i / 2, 7 / 100) for i in (1, 2, 3)),
    ),
    "smooth_comb": _mixture((2 ** (5 - i) / 63, (65 - 96 / 2**i) / 21, 32 / 63 / 2**i) for i in range(6)),
    "discrete_comb": _mixture(
        ((2 / 7, (12 * i - 15) / 7, 2 / 7) for i in range(3)),
        ((1 / 21, 2 * i / 7, 1 / 21) for i in (8, 9, 10)),
    ),
}


def as_mixture(mixture: Mixture | MixtureName) -> Mixture:
    if isinstance(mixture, Mixture):
        return mixture
    if not isinstance(mixture, str) or mixture not in MIXTURES:
        raise InputError("mixture", f"Give a Mixture, or one of these names: {', '.join(MIXTURES)}.")
    return MIXTURES[mixture]
