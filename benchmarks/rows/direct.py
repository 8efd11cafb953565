"""The density at every row, and nearest neighbours."""

from functools import partial

import numpy as np

from benchmarks.harness import Contest, Peer, Run, error_of_highest, timed
from kde_core import classify, estimate_density

CHECKED = 200  # Errors are measured at this many of the points, by the plain formula.
NEIGHBOURS = 15
CLASSES = 3


def density_at_each_row(dims: int, bandwidth: float, target: float) -> Contest:
    from kern import MultivariateKernelDensity

    x = np.random.default_rng(0).normal(size=(20_000, dims))
    sums = [np.exp(-np.square((x - point) / bandwidth).sum(axis=1) / 2).mean() for point in x[:CHECKED]]
    exact = np.array(sums) / (bandwidth * np.sqrt(2 * np.pi)) ** dims
    peer = timed(lambda: MultivariateKernelDensity(bandwidth).fit(x).evaluate(x), warm=False)
    return Contest(
        ours=timed(lambda: estimate_density(x, bandwidth=bandwidth, at="data").density),
        peers=[Peer("kern-kde", peer, target)],
        error=lambda density: error_of_highest(density[:CHECKED], exact),
        promise=1e-8,
    )


def neighbours(rows: int, dims: int, target: float) -> Contest:
    """Against the faster peer: a k-d tree's search alone in few dimensions, brute force in many."""
    from scipy.spatial import cKDTree
    from sklearn.neighbors import KNeighborsClassifier

    rng = np.random.default_rng(0)
    (x, at), labels = rng.normal(size=(2, rows, dims)), rng.integers(CLASSES, size=rows)
    ballots = np.eye(CLASSES)[labels]
    distances = (np.square(x - point).sum(axis=1) for point in at[:CHECKED])
    exact = ballots[[np.argpartition(row, NEIGHBOURS)[:NEIGHBOURS] for row in distances]].mean(axis=1)
    if dims < 15:
        search = timed(lambda: cKDTree(x).query(at, NEIGHBOURS, workers=-1)[1], warm=False)
        peer = Peer("cKDTree", Run(search.seconds, ballots[search.result[:CHECKED]].mean(axis=1)), target)
    else:
        model = KNeighborsClassifier(NEIGHBOURS, n_jobs=-1)
        peer = Peer("scikit-learn", timed(lambda: model.fit(x, labels).predict_proba(at), warm=False), target)
    return Contest(
        ours=timed(lambda: classify(x, labels, k=NEIGHBOURS, at=at).probabilities),
        peers=[peer],
        error=lambda probabilities: error_of_highest(probabilities[:CHECKED], exact),
        promise=1e-12,
    )


ROWS = {
    "Density at each of 2e4 points, 2-D": partial(density_at_each_row, dims=2, bandwidth=0.2, target=20),
    "Density at each of 2e4 points, 8-D": partial(density_at_each_row, dims=8, bandwidth=0.5, target=5),
    "KNN, k = 15, 5e5 by 5e5, 2-D": partial(neighbours, rows=500_000, dims=2, target=2),
    "KNN, k = 15, 1e5 by 1e5, 8-D": partial(neighbours, rows=100_000, dims=8, target=3),
    "KNN, k = 15, 3e4 by 3e4, 30-D": partial(neighbours, rows=30_000, dims=30, target=2),
}
