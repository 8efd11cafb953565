"""Gaussian densities and bandwidth selection."""

import numpy as np

from benchmarks.harness import Contest, Peer, error_of_highest, timed, timed_in_r
from kde_core import Grid, estimate_density, select_bandwidth
from kde_core.arrays import Floats

MILLION = 1_000_000
CANDIDATES = np.geomspace(0.02, 1.0, 80)
ROOT_TWO_PI = np.sqrt(2 * np.pi)


def two_populations(n: int, dims: int = 1) -> Floats:
    """Standard normal rows, three in ten of them moved by 4 on each axis."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=(n, dims)) + 4.0 * (rng.random((n, 1)) < 0.3)
    return x[:, 0].copy() if dims == 1 else x


def line_density() -> Contest:
    from KDEpy import FFTKDE

    x, h, axis = two_populations(MILLION), 0.1, np.linspace(-6, 10, 1024)
    exact = [np.exp(-0.5 * ((x - q) / h) ** 2).mean() / (h * ROOT_TWO_PI) for q in axis[::8]]
    return Contest(
        ours=timed(lambda: estimate_density(x, bandwidth=h, grid=Grid(-6, 10, 1024)).density),
        peers=[Peer("KDEpy FFT", timed(lambda: FFTKDE(bw=h).fit(x).evaluate(axis)), target=2)],
        error=lambda density: error_of_highest(density[::8], exact),
        promise=1e-8,
    )


def plane_density() -> Contest:
    from KDEpy import FFTKDE

    x, h, axis = two_populations(MILLION, 2), 0.15, np.linspace(-6, 10, 256)
    points = np.stack(np.meshgrid(axis, axis, indexing="ij"), axis=-1).reshape(-1, 2)
    factors = (np.exp(-0.5 * ((part.T[..., None] - axis[::8]) / h) ** 2) for part in np.split(x, 100))
    exact = sum(first.T @ second for first, second in factors) / (len(x) * (h * ROOT_TWO_PI) ** 2)
    return Contest(
        ours=timed(lambda: estimate_density(x, bandwidth=h, grid=Grid(-6, 10, 256)).density),
        peers=[Peer("KDEpy FFT", timed(lambda: FFTKDE(bw=h).fit(x).evaluate(points)), target=4)],
        error=lambda density: error_of_highest(density.reshape(256, 256)[::8, ::8], exact),
        promise=1e-8,
    )


def sweep(x: Floats) -> Floats | None:
    return select_bandwidth(x, method="loo", candidates=CANDIDATES, robust=False).scores


def small_sweep() -> Contest:
    from kern import BandwidthSelector
    from scipy.special import logsumexp

    x = two_populations(10_000)

    def score(h: float) -> float:
        logs = [logsumexp(-0.5 * ((np.delete(x, row) - x[row]) / h) ** 2) for row in range(len(x))]
        return float(np.mean(logs) - np.log((len(x) - 1) * h * ROOT_TWO_PI))

    exact = [score(h) for h in CANDIDATES[::39]]
    theirs = timed(lambda: np.asarray(BandwidthSelector(grid=CANDIDATES).fit(x).scores_), warm=False)
    return Contest(
        ours=timed(lambda: sweep(x)),
        peers=[Peer("kern-kde", theirs, target=500)],
        error=lambda scores: float(np.abs(scores[::39] / exact - 1).max()),
        promise=1e-8,
    )


def large_sweep() -> Contest:
    from KDEpy import FFTKDE

    x = two_populations(MILLION)

    def interpolated(h: float) -> float:
        axis, density = FFTKDE(bw=h).fit(x).evaluate(4096)
        others = len(x) * np.interp(x, axis, density) - 1 / (h * ROOT_TWO_PI)
        return float(np.log(np.maximum(others, 1e-300) / (len(x) - 1)).mean())

    exact = [_likelihood_by_interpolation(x, h) for h in CANDIDATES[::39]]
    theirs = timed(lambda: np.array([interpolated(h) for h in CANDIDATES]), warm=False)
    return Contest(
        ours=timed(lambda: sweep(x)),
        peers=[Peer("KDEpy and interpolation", theirs, target=50)],
        error=lambda scores: float(np.abs(scores[::39] / exact - 1).max()),
        promise=1e-8,
    )


def _likelihood_by_interpolation(x: Floats, h: float) -> float:
    """The score to 1e-12, where all 1e12 pairs would take hours, and by no code of the package.

    Each stretch of 4 h is summed plainly at 33 Chebyshev nodes, or at its own rows if they are few.
    """
    from scipy.special import logsumexp

    x, total = np.sort(x), 0.0
    for rows in np.split(np.arange(len(x)), np.searchsorted(x, np.arange(x[0], x[-1], 4 * h)[1:])):
        if len(rows) < 200:
            near = (np.arange(max(row - 5000, 0), min(row + 5000, len(x))) for row in rows)
            others = (x[around[around != row]] - x[row] for row, around in zip(rows, near, strict=True))
            total += sum(logsumexp(-0.5 * (gaps / h) ** 2) for gaps in others)
            continue
        low, high = x[rows[0]], x[rows[-1]]
        around = x[np.searchsorted(x, low - 9 * h) : np.searchsorted(x, high + 9 * h)]
        sums = np.polynomial.Chebyshev.interpolate(
            lambda nodes, around=around: [np.exp(-0.5 * ((around - q) / h) ** 2).sum() for q in nodes],
            32,
            domain=[low, high],
        )
        total += np.log(sums(x[rows]) - 1).sum()
    return float(total / len(x) - np.log((len(x) - 1) * h * ROOT_TWO_PI))


def sheather_jones() -> Contest:
    x = two_populations(MILLION)
    exact = _sheather_jones_on_fine_bins(x)
    return Contest(
        ours=timed(lambda: select_bandwidth(x, method="sheather_jones").bandwidth),
        peers=[Peer("R bw.SJ", timed_in_r("bw.SJ(x)", x=x), target=2)],
        error=lambda bandwidth: error_of_highest(bandwidth, exact),
        promise=1e-7,
    )


def _sheather_jones_on_fine_bins(x: Floats, bins: int = 1 << 21) -> float:
    """R's equation, on the distances between rows shared linearly among bins so fine that they cost 1e-9."""
    from scipy.optimize import brentq
    from scipy.signal import fftconvolve
    from scipy.special import eval_hermitenorm

    n, step = len(x), np.ptp(x) / bins
    shares, left = np.modf((x - x.min()) / step)
    counts = np.bincount(np.r_[left, left + 1].astype(int), np.r_[1 - shares, shares])
    pairs, distances = fftconvolve(counts, counts[::-1]), step * np.arange(1 - len(counts), len(counts))

    def roughness(pilot: float, order: int) -> float:
        near = np.abs(distances) < 10 * pilot
        u = distances[near] / pilot
        total = np.sum(pairs[near] * eval_hermitenorm(order, u) * np.exp(-u * u / 2))
        return float(abs(total) / (n * (n - 1) * ROOT_TWO_PI * pilot ** (order + 1)))

    spread = min(x.std(ddof=1), np.ptp(np.quantile(x, [0.25, 0.75])) / 1.349)
    ratio = roughness(1.24 * spread * n ** (-1 / 7), 4) / roughness(1.23 * spread * n ** (-1 / 9), 6)

    def excess(h: float) -> float:
        pilot = 1.357 * ratio ** (1 / 7) * h ** (5 / 7)
        return float((2 * np.sqrt(np.pi) * n * roughness(pilot, 4)) ** -0.2 - h)

    return float(brentq(excess, 0.03, 0.15))


ROWS = {
    "Gaussian density, 1e6 points to 1,024": line_density,
    "2-D density, 1e6 points to 256 x 256": plane_density,
    "loo, 80 bandwidths, 1e4 points": small_sweep,
    "loo, 80 bandwidths, 1e6 points": large_sweep,
    "sheather_jones, 1e6 points": sheather_jones,
}
