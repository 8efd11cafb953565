"""The search for the bandwidth of least loss: scan a logarithmic grid, widen it while needed, refine."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from kde_core import work
from kde_core.arrays import Floats
from kde_core.problems import Notice

Losses = Callable[[Floats], Floats]

STEP = math.log(2) / 4  # Four candidates an octave.
OCTAVES_ABOVE = 1.5
FINE = 0.03  # A parabola through a bracket this narrow finds the optimum to about 1e-4.
_WIDENING = np.arange(1, 5)


@dataclass(frozen=True)
class Curve:
    """The loss at each candidate. One that is not finite counts as the worst."""

    candidates: Floats
    losses: Floats

    @property
    def best(self) -> int:
        """Where the loss is least; if it is nowhere finite, the widest candidate."""
        finite = np.isfinite(self.losses)
        if not finite.any():
            return int(np.argmax(self.candidates))
        return int(np.argmin(np.where(finite, self.losses, np.inf)))

    @property
    def bandwidth(self) -> float:
        return float(self.candidates[self.best])

    def edge_warnings(self) -> tuple[Notice, ...]:
        """A warning if the best candidate is the smallest or the largest."""
        low, high = self.candidates.min(), self.candidates.max()
        if low == high or low < self.bandwidth < high:
            return ()
        end = "smallest" if self.bandwidth == low else "largest"
        message = f"The best bandwidth, {self.bandwidth:.6g}, is the {end} tried; a better may lie beyond it."
        return (Notice("optimum_at_end", message),)


def typical_count(octaves: float) -> int:
    """About how many candidates `search` tries, for estimates of cost."""
    return round((octaves + OCTAVES_ABOVE) * math.log(2) / STEP) + 10


def search(
    losses: Losses, start: float, lowest: float, highest: float, octaves: float = 3, splits: int = 2
) -> Curve:
    """Minimise over [lowest, highest], scanning from `octaves` below the guess `start` to a little above it.

    `losses` takes an array of bandwidths, so that it can share work among them; where it does, more
    `splits` of the gaps around the best candidate save calls. The curve's candidates ascend.
    """
    curve = Curve(np.empty(0), np.empty(0))
    start = min(max(start, lowest), highest)
    logs = np.arange(-octaves * math.log(2), OCTAVES_ABOVE * math.log(2) + STEP / 2, STEP)
    trials, share = start * np.exp(logs), 0.7
    while len(trials := np.setdiff1d(np.clip(trials, lowest, highest), curve.candidates)):
        curve = _extended(curve, trials, losses, share)
        trials, share = _next_trials(curve, splits), 0.2
    return _extended(curve, np.setdiff1d(_vertex(curve), curve.candidates), losses, 1.0)


def _extended(curve: Curve, trials: Floats, losses: Losses, share: float) -> Curve:
    if not len(trials):
        return curve
    with work.stage(share):
        candidates, found = np.r_[curve.candidates, trials], np.r_[curve.losses, losses(trials)]
    order = np.argsort(candidates)
    return Curve(candidates[order], found[order])


def _next_trials(curve: Curve, splits: int) -> Floats:
    """Steps towards the best candidate's neighbours until they are close, and longer ones past an end."""
    best, last = curve.best, len(curve.candidates) - 1
    gaps = np.log(curve.candidates[max(best - 1, 0) : best + 2] / curve.bandwidth)
    steps = np.outer(gaps[np.abs(gaps) > FINE / 2], np.arange(1, splits) / splits).ravel()
    if best in (0, last):
        stride = min(max(1.5 * float(np.abs(gaps).max()), STEP), 8.0)
        steps = np.r_[steps, stride * _WIDENING * (1 if best == last else -1)]
    trials: Floats = curve.bandwidth * np.exp(steps)
    return trials


def _vertex(curve: Curve) -> Floats:
    """The lowest point of the parabola through the best candidate and its neighbours, if it has one."""
    around = slice(max(curve.best - 1, 0), curve.best + 2)
    losses = curve.losses[around]
    if len(losses) < 3 or not np.isfinite(losses).all() or not losses[0] > losses[1] < losses[2]:
        return np.empty(0)
    left, _, right = np.log(curve.candidates[around] / curve.bandwidth)
    falling, rising = (losses[0] - losses[1]) / -left, (losses[2] - losses[1]) / right
    share = falling / (falling + rising)
    return np.array([curve.bandwidth * math.exp((left + share * (right - left)) / 2)])
