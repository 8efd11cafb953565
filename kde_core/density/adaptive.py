"""Estimates whose bandwidth follows the data: by row (Abramson) or by query (balloon)."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from kde_core.arrays import Floats
from kde_core.density.smoother import Smoother
from kde_core.inputs import Sample, as_choice, as_whole
from kde_core.kernels import log_ball_volume
from kde_core.problems import InputError
from kde_core.sums import paths
from kde_core.sums.neighbours import Neighbours, search
from kde_core.sums.problem import Queries
from kde_core.sums.sites import Sites

AdaptiveKind = Literal["abramson", "balloon"]

MOST_DEFAULT_NEIGHBOURS = 100  # The error of k / (n V) is then a tenth, and the cost stays linear in n.


@dataclass(frozen=True)
class Adaptive:
    """`k` is the balloon's number of neighbours: by default the square root of n, up to 100."""

    kind: AdaptiveKind
    k: int | None = None


def check_adaptive(adaptive: Adaptive, rows: int) -> None:
    if not isinstance(adaptive, Adaptive):
        raise InputError("adaptive", 'adaptive must be Adaptive("abramson") or Adaptive("balloon", k).')
    as_choice("adaptive/kind", adaptive.kind, AdaptiveKind)
    if adaptive.k is not None:
        if adaptive.kind != "balloon":
            raise InputError("adaptive/k", "k has no meaning for abramson. Leave it out, or choose balloon.")
        as_whole("adaptive/k", adaptive.k, most=rows)


def abramson(pilot: Smoother) -> Smoother:
    """Scale each row's bandwidth by sqrt(g / f(x_i)), where f is the pilot and g its geometric mean."""
    logs = pilot.log_density(Queries(pilot.sample.x), paths.TOLERANCE)
    return replace(pilot, scales=np.exp((np.average(logs, weights=pilot.sample.weights) - logs) / 2))


def balloon_neighbours(adaptive: Adaptive, rows: int) -> int:
    return adaptive.k or min(math.ceil(math.sqrt(rows)), MOST_DEFAULT_NEIGHBOURS)


def balloon(sample: Sample, queries: Queries, k: int) -> tuple[Floats, Floats]:
    """The logarithm of k / (n V), V being the ball out to the k-th nearest row, and that ball's radius.

    With weights, the share of all weight that those k rows hold stands for k / n.
    """
    if k > sample.n:
        raise InputError(
            "adaptive/k", f"k is {k:,}, but only {sample.n:,} rows have weight. Give a smaller k."
        )
    sites, points = Sites.of(sample.x), Sites.of(queries.points)
    weights = sites.counts if sample.weights is None else sites.total(sample.weights)

    def measure(found: Neighbours) -> Floats:
        return np.column_stack([(found.shares(k) * weights[found.sites]).sum(axis=1), found.radii(k)])

    held, radii = points.for_each_row(search(sites, points.points, k, measure)).T
    with np.errstate(divide="ignore"):
        return np.log(held / sample.total) - log_ball_volume(sample.dims) - sample.dims * np.log(radii), radii
