"""No early step of an estimator may use up the progress bar."""

from functools import partial

import numpy as np
import pytest

from kde_core import Adaptive, classify, estimate_density, regress, select_bandwidth, work

SPACE = np.random.default_rng(0).normal(size=(3000, 4))
LINE, PLANE, Y = SPACE[:, 0], SPACE[:, :2], SPACE[:, 3]


@pytest.mark.parametrize(
    "call",
    [
        partial(select_bandwidth, LINE, method="loo"),
        partial(select_bandwidth, PLANE, method="loo"),
        partial(select_bandwidth, PLANE, method="lscv"),
        partial(select_bandwidth, SPACE, kernel="biweight", candidates=np.linspace(3, 9, 8)),
        partial(estimate_density, PLANE, bandwidth="loo", include=["contours"]),
        partial(estimate_density, LINE, adaptive=Adaptive("abramson"), include=["cdf", "band", "peaks"]),
        partial(classify, PLANE, Y > 0),
        partial(classify, PLANE, Y > 0, method="kde", bandwidth="loo"),
        partial(regress, PLANE, Y, include=["band"]),
        partial(regress, PLANE, Y, method="knn"),
        partial(regress, LINE, Y, span=0.3, iterations=3),
    ],
)
def test_the_bar_is_full_only_near_the_end(call):
    heard = []

    class Listening(work.Host):
        def report(self, progress):
            heard.append(progress)

    with work.hosted(Listening()):
        call()
    assert np.mean(np.array(heard) > 0.9999) < 0.3
