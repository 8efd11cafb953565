"""Cross-validation: how well the estimate without each row foretells that row, at many bandwidths.

    loo(h)  = mean_i log f_(-i)(x_i)                      to be maximised
    lscv(h) = integral(f^2) - 2 mean_i f_(-i)(x_i)        to be minimised

Means are weighted, and f_(-i) divides by the weight of the other rows.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from kde_core import work
from kde_core.arrays import Floats
from kde_core.kernels import Kernel, Shape
from kde_core.sums import paths, sweep
from kde_core.sums.boxes import FARTHEST
from kde_core.sums.gaussian_pairs import PairSums
from kde_core.sums.gaussian_sweep import LIGHTEST, LeftOutLogSums
from kde_core.sums.gaussian_tables import box_width
from kde_core.sums.problem import KernelSum, Queries

TOLERANCE = 1e-9  # Of each row's sum.
HEAVIEST = 0.1  # A row with a larger share of the weight would drown the pairs in its own term.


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
        weights = self._scored_weights

        def total(rows: slice, logs: Floats) -> Floats:
            counted = weights[rows] > 0
            logs = (logs - self._log_other_weight[rows, None])[counted]
            return np.asarray(np.einsum("i,ij->j", weights[rows][counted], logs))

        if self._has_boxes(candidates) and (self.weights is None or self.weights.min() >= LIGHTEST):
            means = self._swept(candidates) / self._scored_total - self._mean_log_other_weight
        else:
            means = self._left_out_totals(candidates, total) / self._scored_total
        scores: Floats = means - self.log_cell(candidates) - self._log_volume
        return scores

    def squared_errors(self, candidates: Floats) -> Floats:
        """The Gaussian's lscv at each candidate, times the product of its bandwidths, which may overflow.

        The integral of f^2 is a sum over pairs too, with a kernel sqrt(2) times as wide.
        """
        weights, count, weight = self._weights, len(candidates), self._weights.sum()
        both, own = np.r_[math.sqrt(2) * candidates, candidates], np.square(weights).sum()

        def total(rows: slice, logs: Floats) -> Floats:
            """Each bandwidth's sum over the pairs of different rows, then that with f_(-i)'s divisor."""
            sums = np.exp(logs + np.log(weights[rows, None]))
            return np.array(
                [sums.sum(axis=0), (sums / np.exp(self._log_other_weight[rows, None])).sum(axis=0)]
            )

        def pair_sums(masses: Floats | None, bandwidths: Floats) -> Floats:
            pairs = PairSums(self.x[:, 0], masses, bandwidths.min())
            return np.array([pairs(h, 0) for h in bandwidths.tolist()])

        if self.weights is None and self._has_boxes(candidates):
            overlaps = pair_sums(None, both) - own
            foretold = overlaps / (weight - 1)
        elif self._has_boxes(candidates) and weights.max() < HEAVIEST * weight:
            # A row is foretold with the weight a = w + extra, and 4 a w = (a + w)^2 - (a - w)^2.
            extra = np.square(weights) / (weight - weights)
            overlaps = pair_sums(weights, both) - own
            crossed = (pair_sums(2 * weights + extra, both) - pair_sums(extra, both)) / 4
            foretold = (crossed - own - (extra * weights).sum()) / weight
        else:
            overlaps, foretold = self._left_out_totals(both, total)
        integrals = (overlaps[:count] + own) / weight / 2 ** (len(self.aspect) / 2)
        scores: Floats = (integrals - 2 * foretold[count:]) / weight * math.exp(-self._log_volume)
        return scores

    def shares_work(self, count: int) -> bool:
        """Whether `count` bandwidths cost less in one sweep over all pairs than one by one."""
        swept = sweep.rough_seconds(len(self.x), len(self.aspect), count)
        return not self.kernel.compact and swept < self._seconds_one_by_one(count)

    def log_cell(self, candidates: Floats) -> Floats:
        """The logarithm of the product of each candidate's bandwidths."""
        logs: Floats = len(self.aspect) * np.log(candidates) + np.log(self.aspect).sum()
        return logs

    def _has_boxes(self, candidates: Floats) -> bool:
        """Whether the sweeps over Gaussian moments on a line apply."""
        farthest = max(-self.x[0, 0], self.x[-1, 0]) / FARTHEST
        return self.kernel.gaussian and len(self.aspect) == 1 and farthest < box_width(candidates.min())

    def _left_out_totals(self, candidates: Floats, total: Callable[[slice, Floats], Floats]) -> Floats:
        """The sum over blocks of rows of `total(rows, logs)`, with the candidates on its last axis."""
        if self.shares_work(len(candidates)) and sweep.applies(self._unit_problem, candidates):
            return sweep.left_out_totals(self._unit_problem, candidates, total)

        def part(first: int, last: int) -> Floats:
            totals = []
            for index in range(first, last):
                with work.stage(1 / (last - index)):
                    logs = paths.log_sums(self._problem(candidates[index]), TOLERANCE)
                totals.append(total(slice(None), logs[:, None])[..., 0])
            return np.array(totals)

        return work.in_parts(len(candidates), self._seconds_one_by_one(len(candidates)), part).T

    def _seconds_one_by_one(self, count: int) -> float:
        n, dims = self.x.shape
        return count * (1e-3 + paths.rough_seconds(n, n, dims, self.kernel))

    def _problem(self, candidate: float) -> KernelSum:
        return replace(self._unit_problem, bandwidth=candidate * self.aspect)

    @cached_property
    def _unit_problem(self) -> KernelSum:
        x, weights = self.x, self.weights
        return KernelSum(
            x, Queries(x), self.kernel, self.aspect, self.shape, weights, leave_out=True, layouts={}
        )

    @cached_property
    def _weights(self) -> Floats:
        return np.broadcast_to(1.0, len(self.x)) if self.weights is None else self.weights

    @cached_property
    def _scored_weights(self) -> Floats:
        if self.scored is None:
            return self._weights
        return self.scored if self.weights is None else self.weights * self.scored

    @cached_property
    def _scored_total(self) -> float:
        return float(self._scored_weights.sum())

    @cached_property
    def _swept(self) -> LeftOutLogSums:
        counts = self.scored if self.weights is None else self._scored_weights
        return LeftOutLogSums(self.x[:, 0], self.weights, counts)

    @cached_property
    def _mean_log_other_weight(self) -> float:
        if self.weights is None:
            return math.log(len(self.x) - 1)
        return float(np.average(self._log_other_weight, weights=self._scored_weights))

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
