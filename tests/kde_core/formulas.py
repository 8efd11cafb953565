"""The textbook formulas, summed plainly with no code of the package, and data that is hard on fast sums."""

import math
from functools import cache
from itertools import combinations_with_replacement

import numpy as np
from hypothesis import HealthCheck, Phase, settings
from scipy.integrate import quad
from scipy.special import logsumexp

seeded = settings(
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=10,
    phases=[Phase.explicit, Phase.generate],
    suppress_health_check=list(HealthCheck),
)

COMPACT = {
    "boxcar": lambda r: np.ones_like(r),
    "epanechnikov": lambda r: 1 - r**2,
    "tricube": lambda r: (1 - r**3) ** 3,
    "triangular": lambda r: 1 - r,
    "biweight": lambda r: (1 - r**2) ** 2,
    "triweight": lambda r: (1 - r**2) ** 3,
    "cosine": lambda r: np.sin(np.pi / 2 * (1 - r)),
}
EXPONENTS = {"gaussian": lambda r: -(r**2) / 2, "exponential": lambda r: -r}
KERNEL_NAMES = [*EXPONENTS, *COMPACT]


def rows(x):
    x = np.asarray(x, dtype=float)
    return x.reshape(len(x), -1)


def log_profile(kernel, r):
    if kernel in EXPONENTS:
        return EXPONENTS[kernel](r)
    with np.errstate(divide="ignore"):
        return np.log(np.where(r <= 1, COMPACT[kernel](np.minimum(r, 1.0)), 0.0))


@cache
def volume(kernel, dims=1, shape="radial"):
    """The integral of the profile over all space, by quadrature."""
    if shape == "product":
        return volume(kernel) ** dims
    end = 1 if kernel in COMPACT else 200
    radial = quad(lambda r: np.exp(log_profile(kernel, r)) * r ** (dims - 1), 0, end, epsabs=0, epsrel=1e-12)
    return 2 * math.pi ** (dims / 2) / math.gamma(dims / 2) * radial[0]


def offsets(x, at, bandwidth, row_scales=None, query_scales=None):
    """u of shape (queries, rows, dims)."""
    h = np.asarray(bandwidth, dtype=float)
    h = h if row_scales is None else h * row_scales[None, :, None]
    h = h if query_scales is None else h * query_scales[:, None, None]
    return (rows(x)[None] - rows(at)[:, None]) / h


def log_kernel(u, kernel="gaussian", shape="radial"):
    if shape == "product":
        return log_profile(kernel, np.abs(u)).sum(axis=-1)
    return log_profile(kernel, np.sqrt((u * u).sum(axis=-1)))


def sums(x, at, bandwidth, kernel="gaussian", shape="radial", weights=None, degree=0, own=None, **scales):
    """Shape (queries, channels, monomials). `own` gives, for each query, a row to leave out."""
    u = offsets(x, at, bandwidth, **scales)
    k = np.exp(log_kernel(u, kernel, shape))
    if own is not None:
        k[np.arange(len(k)), own] = 0
    weights = np.ones((1, len(x))) if weights is None else np.atleast_2d(weights)
    terms = [
        list(axes) for p in range(degree + 1) for axes in combinations_with_replacement(range(u.shape[2]), p)
    ]
    return np.stack([(k * u[..., axes].prod(axis=-1)) @ weights.T for axes in terms], axis=-1)


def sums_of(problem, kernel="gaussian", some=slice(None)):
    """The same for a `KernelSum`, at some of its queries."""
    weights = np.ones(len(problem.x)) if problem.weights is None else problem.weights
    y, centre, scale = problem.response
    channels = [weights, *(weights * ((y - centre) / scale) ** power for power in range(1, problem.channels))]
    scales = {
        "row_scales": problem.row_scales,
        "query_scales": None if problem.query_scales is None else problem.query_scales[some],
    }
    at = problem.queries.points[some]
    return sums(problem.x, at, problem.bandwidth, kernel, problem.shape, channels, problem.degree, **scales)


def log_density(x, at, bandwidth, kernel="gaussian", shape="radial", weights=None, row_scales=None):
    dims = rows(x).shape[1]
    weights = np.ones(len(x)) if weights is None else np.asarray(weights, dtype=float)
    with np.errstate(divide="ignore"):
        logs = log_kernel(offsets(x, at, bandwidth, row_scales), kernel, shape) + np.log(weights)
        logs = logs if row_scales is None else logs - dims * np.log(row_scales)
        normaliser = np.log(np.broadcast_to(bandwidth, dims)).sum() + np.log(volume(kernel, dims, shape))
        return logsumexp(logs, axis=1) - normaliser - np.log(weights.sum())


def density(*args, **options):
    return np.exp(log_density(*args, **options))


def _with_outliers(rng, size):
    x = rng.normal(size=size)
    x[0], x[-1] = 1e9, -3e4
    return x


# Each has a bulk about 1 wide.
HARD_DATA = {
    "normal": lambda rng, size: rng.normal(size=size),
    "heavy tails": lambda rng, size: rng.standard_cauchy(size),
    "skewed": lambda rng, size: rng.lognormal(0, 1.5, size),
    "rounded": lambda rng, size: np.round(rng.normal(size=size), 1),
    "massive ties": lambda rng, size: rng.normal(size=size) * (rng.random((size[0], 1)) < 0.3),
    "outliers": _with_outliers,
    "gaps": lambda rng, size: rng.normal(size=size) * 0.3 + 40 * rng.integers(3, size=(size[0], 1)),
}
# (shift, scale): use shift + scale * x, and scale * bandwidth.
UNITS = [(0.0, 1.0), (1.7e12, 1e3), (-5e3, 1e-3), (0.0, 1e-140), (0.0, 1e140)]


def hard_data(kind, n, dims=1, seed=0):
    """Shape (n, dims)."""
    return HARD_DATA[kind](np.random.default_rng(seed), (n, dims))


def hard_weights(n, seed=0):
    """Weights over many orders of magnitude, a tenth of them 0."""
    rng = np.random.default_rng(seed)
    return rng.lognormal(0, 3, n) * (np.arange(n) % 10 != 9)


def hard_queries(x, count, seed=0):
    """Rows of x, the extreme ones among them, then points near rows and points in the tails."""
    rng = np.random.default_rng(seed)
    picked = x[rng.integers(len(x), size=count)]
    picked[:2] = x[x[:, 0].argmin()], x[x[:, 0].argmax()]
    spread = np.repeat([0.0, 0.3, 10.0], math.ceil(count / 3))[:count, None]
    return picked + spread * rng.normal(size=picked.shape)
