"""The search for the bandwidth of least loss: scan a logarithmic grid, widen it while needed, refine."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from kde_core import work
from kde_core.arrays import Floats
from kde_core.problems import Notice

Losses = Callable[[Floats], Floats]

OCTAVES_ABOVE = 1.5
LEAST_STRIDE = math.log(2) / 4  # Past an end of the scan.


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


@dataclass(frozen=True)
class Scan:
    """From `octaves` below a guess to a little above it, at so many candidates `an_octave`.

    Where candidates are scored `together` for about the price of one, the search takes fewer, fuller rounds.
    """

    octaves: float
    an_octave: int
    together: bool = False
    bracket: float = 0.03  # The width, in log h, at which a parabola ends the search: to about 1e-4.

    @property
    def factors(self) -> Floats:
        return 2 ** np.arange(-self.octaves, OCTAVES_ABOVE + 1e-9, 1 / self.an_octave)

    @property
    def typical_count(self) -> int:
        """About how many candidates `search` tries, for estimates of cost."""
        return len(self.factors) + 5


# Where each candidate costs a whole fit or sum. It finds the optimum to about 2e-3.
THRIFTY = Scan(octaves=2, an_octave=2, bracket=0.15)


def search(losses: Losses, start: float, lowest: float, highest: float, scan: Scan) -> Curve:
    """Minimise over [lowest, highest], scanning around the guess `start`. The curve's candidates ascend.

    `losses` takes an array of bandwidths, so that it can share work among them.
    """
    curve = Curve(np.empty(0), np.empty(0))
    trials, share = min(max(start, lowest), highest) * scan.factors, 0.6
    while len(trials := np.setdiff1d(np.clip(trials, lowest, highest), curve.candidates)):
        curve = _extended(curve, trials, losses, share)
        trials, share = curve.bandwidth * np.exp(_next_steps(curve, scan)), 0.2
    return _extended(curve, np.setdiff1d(_vertex(curve), curve.candidates), losses, 1.0)


def _extended(curve: Curve, trials: Floats, losses: Losses, share: float) -> Curve:
    if not len(trials):
        return curve
    with work.stage(share):
        candidates, found = np.r_[curve.candidates, trials], np.r_[curve.losses, losses(trials)]
    order = np.argsort(candidates)
    return Curve(candidates[order], found[order])


def _next_steps(curve: Curve, scan: Scan) -> Floats:
    """Logarithmic steps from the best candidate: inwards until its neighbours are close, and past an end."""
    best, last = curve.best, len(curve.candidates) - 1
    gaps = np.log(curve.candidates[max(best - 1, 0) : best + 2] / curve.bandwidth)
    wide = gaps[np.abs(gaps) > scan.bracket / 2]
    if not scan.together and len(wide) and len(vertex := _vertex(curve)):
        step = np.log(vertex / curve.bandwidth)
        # A vertex this near is right already, and only needs a close neighbour on the open side.
        beside: Floats = 0.4 * scan.bracket * np.sign(wide[[np.abs(wide).argmax()]])
        return step if abs(step[0]) > scan.bracket / 4 else beside
    splits = 12 if scan.together else 2
    steps = np.outer(wide, np.arange(1, splits) / splits).ravel()
    if best in (0, last):
        stride = min(max(1.5 * float(np.abs(gaps).max()), LEAST_STRIDE), 8.0)
        steps = np.r_[steps, stride * np.arange(1, 5 if scan.together else 3) * (1 if best == last else -1)]
    return steps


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
