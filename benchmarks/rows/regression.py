"""Sliding windows and regression."""

import numpy as np

from benchmarks.harness import Contest, Peer, Run, error_of_highest, timed, timed_in_r
from kde_core import Grid, estimate_density, regress
from kde_core.arrays import Floats

CHECKED = 25  # Points at which a fit is compared with the plain formula.


def epanechnikov_density() -> Contest:
    from KDEpy import FFTKDE

    x, bandwidth = np.random.default_rng(0).normal(size=1_000_000), 0.15
    points, grid = np.linspace(-6, 6, 1024), Grid(-6, 6, 1024)
    some = slice(None, None, len(points) // CHECKED)
    exact = [0.75 * np.maximum(1 - ((x - q) / bandwidth) ** 2, 0).mean() / bandwidth for q in points[some]]
    # KDEpy's bandwidth is the kernel's standard deviation.
    peer = timed(lambda: FFTKDE("epa", bw=bandwidth / np.sqrt(5)).fit(x).evaluate(points))
    return Contest(
        ours=timed(
            lambda: estimate_density(x, kernel="epanechnikov", bandwidth=bandwidth, grid=grid).density
        ),
        peers=[Peer("KDEpy", peer, target=1.5)],
        error=lambda density: error_of_highest(density[some], exact),
        promise=1e-8,
    )


def local_linear() -> Contest:
    from statsmodels.nonparametric.kernel_regression import KernelReg

    (x, y), bandwidth = _noisy_curve(1_000_000), 0.1
    points, grid = np.linspace(x.min(), x.max(), 400), Grid(x.min(), x.max(), 400)
    some = slice(None, None, len(points) // CHECKED)
    exact = [_line_at(x - q, y, np.exp(-0.5 * ((x - q) / bandwidth) ** 2)) for q in points[some]]

    # statsmodels takes the points one at a time, so a sample of them is timed and scaled up.
    sample = timed(lambda: KernelReg(y, x, "c", "ll", bw=[bandwidth], rng=0).fit(points[some])[0], warm=False)
    spread_out = np.full(len(points), np.nan)
    spread_out[some] = sample.result
    statsmodels = Run(sample.seconds * len(points) / len(exact), spread_out)
    locpoly = timed_in_r(
        "KernSmooth::locpoly(x, y, degree=1, bandwidth=h, gridsize=400L)$y", x=x, y=y, h=bandwidth
    )
    return Contest(
        ours=timed(lambda: regress(x, y, bandwidth=bandwidth, y_bandwidth=0.1, grid=grid).mean),
        peers=[Peer("R locpoly", locpoly, target=1), Peer("statsmodels", statsmodels, target=300)],
        error=lambda mean: float(np.abs(mean[some] - exact).max() / np.ptp(y)),
        promise=1e-7,
    )


def robust_lowess() -> Contest:
    from fastlowess import Lowess

    (x, y), span, passes = _noisy_curve(20_000), 0.3, 3
    y[::50] += 5
    order = np.argsort(x)
    exact = _plain_lowess(x[order], y[order], span, passes)
    peer = Lowess(
        fraction=span, iterations=passes, delta=0.0, boundary_policy="noboundary", scaling_method="mar"
    )
    ours = timed(lambda: regress(x, y, span=span, iterations=passes, y_bandwidth=0.1, at="data").mean)
    return Contest(
        ours=Run(ours.seconds, ours.result[order]),
        peers=[
            Peer("fastlowess", timed(lambda: peer.fit(x[order], y[order]).y, warm=False), target=30),
            Peer(
                "R lowess",
                timed_in_r(f"lowess(x, y, f={span}, iter={passes}, delta=0)$y", x=x, y=y),
                target=30,
            ),
        ],
        error=lambda mean: float(np.abs(mean - exact).max() / np.ptp(y)),
        promise=1e-7,
    )


def _noisy_curve(rows: int) -> tuple[Floats, Floats]:
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 10, rows)
    return x, np.sin(x) + 0.3 * rng.normal(size=rows)


def _line_at(offsets: Floats, y: Floats, weights: Floats) -> float:
    """The weighted least-squares line at offset 0."""
    shares = weights / weights.sum()
    centre = shares @ offsets
    leverage = shares * (offsets - centre)
    return float(shares @ y - centre * (leverage @ y) / (leverage @ (offsets - centre)))


def _plain_lowess(x: Floats, y: Floats, span: float, passes: int) -> Floats:
    """Cleveland's procedure at each of the ascending x."""
    count, robustness, fit = int(span * len(x)), np.ones(len(x)), np.empty(len(x))
    starts = np.searchsorted((x[:-count] + x[count:]) / 2, x)
    for _ in range(passes + 1):
        for row, start in enumerate(starts):
            window = slice(start, start + count)
            offsets = x[window] - x[row]
            r = np.abs(offsets) / max(-offsets[0], offsets[-1])
            base = 1 - r * r * r
            fit[row] = _line_at(offsets, y[window], robustness[window] * base * base * base)
        residuals = np.abs(y - fit)
        robustness = (1 - np.minimum(residuals / (6 * np.median(residuals)), 1) ** 2) ** 2
    return fit


ROWS = {
    "Epanechnikov density, 1e6 points to 1,024": epanechnikov_density,
    "Local linear, 1e6 points to 400": local_linear,
    "Robust LOWESS at each of 2e4 points, span 0.3": robust_lowess,
}
