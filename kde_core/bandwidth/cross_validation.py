"""Cross-validation: how well the estimate without each row foretells that row, at many bandwidths.

    loo(h)  = mean_i log f_(-i)(x_i)                      to be maximised
    lscv(h) = integral(f^2) - 2 mean_i f_(-i)(x_i)        to be minimised

Means are weighted, and f_(-i) divides by the weight of the other rows.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kde_core import work
from kde_core.arrays import Floats
from kde_core.kernels import Kernel, Shape
from kde_core.sums import paths
from kde_core.sums.boxes import FARTHEST, UNWEIGHTED
from kde_core.sums.gaussian_pairs import PairSums
from kde_core.sums.gaussian_sweep import left_out_log_sums
from kde_core.sums.gaussian_tables import box_width
from kde_core.sums.problem import KernelSum, Queries

TOLERANCE = 1e-9  # Of each row's sum.


@dataclass(frozen=True)
class CrossValidation:
    """Scores for rows `x` (n, d), which in one dimension must ascend.

    A candidate is the bandwidth of the first axis; `aspect` (d,) times it gives all of them. `scored` has a
    1 for each row that `loo` scores and a 0 for the rest, or is None for all.
    """

    x: Floats
    weights: Floats | None
    kernel: Kernel
    shape: Shape
    aspect: Floats
    scored: Floats | None = None

    def likelihoods(self, candidates: Floats) -> Floats:
        """loo at each candidate: -inf where a compact kernel leaves a row with no neighbour."""
        weights = self._weights if self.scored is None else self._weights * self.scored
        if self.weights is None and self._has_boxes(candidates):
            totals = left_out_log_sums(self.x[:, 0], self.scored, candidates)
            means = totals / weights.sum() - math.log(len(self.x) - 1)
        else:
            counted = np.flatnonzero(weights)
            means = _each(candidates, lambda h: np.sum(self._left_out_logs(h)[counted] * weights[counted]))
            means /= weights.sum()
        scores: Floats = means - self.log_cell(candidates) - self._log_volume
        return scores

    def squared_errors(self, candidates: Floats) -> Floats:
        """lscv at each candidate, times the product of its bandwidths, which alone may overflow."""
        dims, total = len(self.aspect), self._weights.sum()
        if self._has_boxes(candidates):
            channels = UNWEIGHTED if self.weights is None else self.weights[None]
            pairs = PairSums(self.x[:, 0], channels, candidates.min())

        def score(h: float) -> float:
            if self._has_boxes(candidates):
                overlaps = pairs(math.sqrt(2) * h, 0)
            else:
                with work.stage(0.5):
                    wider = paths.log_sums(self._problem(math.sqrt(2) * h, leave_out=False), TOLERANCE)
                overlaps = np.sum(self._weights * np.exp(wider))
            if self._has_boxes(candidates) and self.weights is None:
                foretold = (pairs(h, 0) - total) / (total - 1)
            else:
                foretold = np.sum(self._weights * np.exp(self._left_out_logs(h)))
            return float(overlaps / total / 2 ** (dims / 2) - 2 * foretold)

        scores: Floats = _each(candidates, score) / total * math.exp(-self._log_volume)
        return scores

    def log_cell(self, candidates: Floats) -> Floats:
        """The logarithm of the product of each candidate's bandwidths."""
        logs: Floats = len(self.aspect) * np.log(candidates) + np.log(self.aspect).sum()
        return logs

    def _has_boxes(self, candidates: Floats) -> bool:
        """Whether the sweeps over Gaussian moments on a line apply."""
        farthest = max(-self.x[0, 0], self.x[-1, 0]) / FARTHEST
        return self.kernel.gaussian and len(self.aspect) == 1 and farthest < box_width(candidates.min())

    def _left_out_logs(self, candidate: float) -> Floats:
        return paths.log_sums(self._problem(candidate, leave_out=True), TOLERANCE) - self._log_other_weight

    def _problem(self, candidate: float, leave_out: bool) -> KernelSum:
        weights = None if self.weights is None else self.weights[None]
        bandwidth = candidate * self.aspect
        return KernelSum(
            self.x, Queries(self.x), self.kernel, bandwidth, self.shape, weights, leave_out=leave_out
        )

    @cached_property
    def _weights(self) -> Floats:
        return np.broadcast_to(1.0, len(self.x)) if self.weights is None else self.weights

    @cached_property
    def _log_other_weight(self) -> Floats:
        others = self._weights.sum() - self._weights
        heaviest = self._weights.argmax()  # Its weight may dwarf the rest, which the subtraction would lose.
        others[heaviest] = np.delete(self._weights, heaviest).sum()
        logs: Floats = np.log(others)
        return logs

    @property
    def _log_volume(self) -> float:
        return self.kernel.log_volume(len(self.aspect), self.shape)


def _each(candidates: Floats, score: Callable[[float], float]) -> Floats:
    scores = np.empty(len(candidates))
    for index, candidate in enumerate(candidates):
        with work.stage(1 / (len(candidates) - index)):
            scores[index] = score(float(candidate))
    return scores
