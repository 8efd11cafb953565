"""A pointwise confidence band for the mean of a one-dimensional estimate: the smoothed density."""

from dataclasses import replace
from functools import cache
from statistics import NormalDist

import numpy as np

from kde_core import work
from kde_core.arrays import Floats
from kde_core.density.bounds import mirrors, within
from kde_core.density.smoother import NEGLIGIBLE, Smoother
from kde_core.grid import Band
from kde_core.kernels import Kernel
from kde_core.sums.ordering import ascending
from kde_core.sums.problem import Queries


def confidence_band(smoother: Smoother, queries: Queries, density: Floats, confidence: float) -> Band:
    """All f with (density - f)^2 <= z^2 D f: a score interval, never negative and never empty in the tails.

    D is the variance of the estimate over its mean. It comes from the sample variance of the rows' kernels,
    with one more row's worth of the value R(K) / (n h) that it tends to where the data is sparse.
    """
    sample, h = smoother.sample, float(smoother.bandwidth[0])
    roughness = _roughness(smoother, queries.points[:, 0])
    squares = np.ones(sample.n) if sample.weights is None else sample.weights**2
    narrowed = squares if smoother.scales is None else squares / smoother.scales
    kernel, scale = smoother.kernel.squared()

    def height(weights: Floats, of: Smoother) -> Floats:
        """Densities are taken in units of 1 / h, so that their squares cannot overflow."""
        reweighted = replace(sample, weights=None if (weights == 1).all() else weights / weights.max())
        with work.stage(0.5):
            return replace(of, sample=reweighted).density(queries) * h

    f = density * h
    first = f if sample.weights is None else height(squares, smoother)
    second = height(narrowed, replace(smoother, kernel=kernel, bandwidth=smoother.bandwidth * scale))
    spread = roughness * second * narrowed.sum() / squares.sum() - 2 * f * first + f * f
    variance, sparse = np.maximum(spread, 0.0) / sample.effective_n, roughness / sample.effective_n
    slack = NormalDist().inv_cdf((1 + confidence) / 2) ** 2 * (variance + sparse**2) / (f + sparse)
    if smoother.scales is not None:
        order = ascending(sample.x[:, 0])
        nearby_scales = np.interp(queries.points[:, 0], sample.x[order, 0], smoother.scales[order])
        slack *= np.interp(nearby_scales, *_pilot_noise(smoother.kernel))
    upper = f + slack / 2 + np.sqrt(slack * (f + slack / 4))
    lower = f * f / upper
    if smoother.bounds is not None:
        upper[~within(queries.points, smoother.bounds)] = 0.0
    return Band(lower / h, upper / h)


def _roughness(smoother: Smoother, points: Floats) -> Floats:
    """The integral of the squared kernel at each point. At a bound its image doubles that."""
    roughness = np.full(len(points), smoother.kernel.roughness())
    if smoother.bounds is not None:
        for _, image in mirrors(points, smoother.bounds[0], 2 * float(smoother.reach[0])):
            roughness += np.interp(
                (image - points) / smoother.bandwidth, *_overlaps(smoother.kernel), 0.0, 0.0
            )
    return roughness


@cache
def _overlaps(kernel: Kernel) -> tuple[Floats, Floats]:
    """Offsets, and the kernel's convolution with itself there."""
    reach, cells = kernel.reach(NEGLIGIBLE), 1024
    masses, step = np.diff(kernel.cdf(np.linspace(-reach, reach, cells + 1))), 2 * reach / cells
    return step * np.arange(1.0 - cells, cells), np.convolve(masses, masses) / step


@cache
def _pilot_noise(kernel: Kernel) -> tuple[Floats, Floats]:
    """Abramson's scales s, and how many times the variance grows at each because the pilot is random too.

    A row raises the pilot around it and so narrows its neighbours' kernels. Where the density is flat, its
    whole effect is K_s - (dK_s / dlog s) * K / 2, in which * is a convolution.
    """
    scales, factors, nudge = np.geomspace(0.25, 16, 13), [], 0.02
    for scale in scales:
        edges = np.linspace(-1, 1, 1024) * (scale + 1) * kernel.reach(1e-5)
        pilot, own, wider = (np.diff(kernel.cdf(edges / s)) for s in (1, scale, scale * np.exp(nudge)))
        effect = own - np.convolve((wider - own) / nudge, pilot, mode="same") / 2
        factors.append(np.square(effect).sum() / np.square(own).sum())
    return scales, np.array(factors)
