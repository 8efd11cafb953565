"""What the bandwidth laboratory shows: one sample's estimate at one bandwidth, and its exact errors."""

import time
from contextlib import suppress
from functools import lru_cache
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from kde_core import estimate_density, mixture_error, select_bandwidth
from kde_core.arrays import Floats
from kde_core.mixtures import MIXTURES, MixtureName
from worker.housekeeping import ROUND_SECONDS
from worker.problems import Document
from worker.store import UNAVAILABLE, Store
from worker.warmth import is_compiled, warm

Rule = Literal["silverman", "loo", "auto", "mise"]

DRAWS = 200
ERRORS = ("bias2", "variance", "mise", "ise")
CURVE_POINTS = 120
DENSITY_POINTS = 401
REACH = 4.0  # Every named mixture lies within this distance of 0, but for a trace.
BUMP = np.array([-4, -2.5, -1.5, -0.7, 0, 0.7, 1.5, 2.5, 4])  # Offsets that outline a normal curve, in sds.
THINNEST_BUMP = 1e-6  # Far below a pixel, yet wide enough for its sides not to round to its centre.

# While h is dragged, all that does not depend on it is asked for again and again.
_remembered = lru_cache(maxsize=64)


def frame(
    *, mixture: MixtureName, n: int, seed: int, rule: Rule, low: float, high: float, h: float | None = None
) -> Document:
    """Everything on the screen at `h`, or else at the bandwidth of `rule`."""
    if not is_compiled():
        warm()  # Under its lock, so that no request compiles what a worker is compiling.
    draws, truth = _draws(mixture, seed), MIXTURES[mixture]
    sample, rules = draws[:n], _rules(mixture, n, seed)
    h = h or rules[rule]
    reach = max(REACH, np.abs(draws).max() + 0.1)
    true_at, estimate_at = _resolving(reach, truth.means, truth.sds), _resolving(reach, sample, h)
    errors = mixture_error(mixture, x=sample, candidates=[h])
    return {
        "h": h,
        "rules": rules,
        "sample": sample,
        "truth": {"x": true_at, "density": truth.density(true_at)},
        "estimate": {
            "x": estimate_at,
            "density": estimate_density(sample, bandwidth=h, at=estimate_at).density,
        },
        "errors": {name: getattr(errors, name)[0] for name in ERRORS},
        "curves": _curves(mixture, n, seed, min(low, high, h), max(low, high, h)),
    }


def warm_after_workers(store: Store) -> None:
    """Load the loops that frames need, once the workers are up and it slows no start."""
    while True:
        with suppress(*UNAVAILABLE):
            if store.signals.workers("general"):
                break
        time.sleep(ROUND_SECONDS)
    for n in (2, DRAWS):
        frame(mixture="claw", n=n, seed=0, rule="auto", low=0.01, high=10)


@_remembered
def _draws(mixture: MixtureName, seed: int) -> Floats:
    return MIXTURES[mixture].sample(DRAWS, seed)


@_remembered
def _rules(mixture: MixtureName, n: int, seed: int) -> dict[Rule, float]:
    sample = _draws(mixture, seed)[:n]
    return {
        "silverman": select_bandwidth(sample, method="silverman").bandwidth.item(),
        "loo": select_bandwidth(sample, method="loo").bandwidth.item(),
        "auto": select_bandwidth(sample).bandwidth.item(),
        "mise": mixture_error(mixture, n=n, candidates=[1]).bandwidth.item(),
    }


@_remembered
def _curves(mixture: MixtureName, n: int, seed: int, low: float, high: float) -> dict[str, Floats]:
    candidates = np.geomspace(low, high, CURVE_POINTS)
    errors = mixture_error(mixture, x=_draws(mixture, seed)[:n], candidates=candidates)
    return {"h": candidates} | {name: getattr(errors, name) for name in ERRORS}


def _resolving(reach: float, centres: ArrayLike, sds: ArrayLike) -> Floats:
    """Even points from -reach to reach, and more around each normal bump that could slip between them."""
    even, step = np.linspace(-reach, reach, DENSITY_POINTS, retstep=True)
    centres, sds = np.broadcast_arrays(centres, np.maximum(sds, THINNEST_BUMP))
    thin = sds < 2 * step
    outlines = centres[thin, None] + sds[thin, None] * BUMP
    return np.union1d(even, outlines.clip(-reach, reach))
