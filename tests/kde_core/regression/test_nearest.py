"""The mean of the k nearest rows."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kde_core import regress
from tests.kde_core import formulas
from tests.kde_core.formulas import seeded
from tests.kde_core.regression import plain


def tied_rows(n, dims, seed=0):
    """On a lattice of eighths, where tied distances are tied exactly."""
    return np.round(8 * formulas.hard_data("heavy tails", n, dims, seed)) / 8


@pytest.mark.usefixtures("ties_merged_or_not")
@pytest.mark.parametrize("dims", [1, 2, 4])
@seeded
@given(k=st.sampled_from([7, 1, 150, 400]), seed=st.integers(0, 99), shift=st.sampled_from([0, 1.7e12]))
def test_tied_rows_share_the_places_left(dims, k, seed, shift):
    x, at = tied_rows(400, dims, seed), tied_rows(30, dims, seed + 1) / 2
    y, weights = 1e9 + plain.response(x), formulas.hard_weights(400) + 1e-3
    result = regress(x + shift, y, weights=weights, method="knn", k=k, y_bandwidth=2, at=at + shift)
    shares = np.array([weights * plain.nearest_shares(x, query, k) for query in at])
    shares /= shares.sum(axis=1, keepdims=True)
    mean = shares @ (y - 1e9)
    plain.assert_as_promised(result.mean, 1e9 + mean, y)
    np.testing.assert_allclose(result.variance, 4 + shares @ (y - 1e9) ** 2 - mean**2, rtol=1e-9)


@pytest.mark.usefixtures("ties_merged_or_not")
@pytest.mark.parametrize("dims", [1, 2])
def test_k_is_chosen_by_leaving_each_row_out(dims):
    x = tied_rows(80, dims)
    y, weights = plain.response(x), formulas.hard_weights(80) + 0.1
    result = regress(x, y, weights=weights, method="knn", k=[9, 1, 30], at="data")
    for k, score in zip([9, 1, 30], result.scores, strict=True):
        means = [
            np.average(
                np.delete(y, row),
                weights=np.delete(weights, row) * plain.nearest_shares(np.delete(x, row, 0), x[row], k),
            )
            for row in range(80)
        ]
        assert score == pytest.approx(np.average((y - means) ** 2, weights=weights), rel=1e-8)
    assert result.k == result.candidates[result.scores.argmin()]


def test_the_default_k_grows_with_the_rows():
    x = np.random.default_rng(0).uniform(-3, 3, (20_000, 1))
    result = regress(x, plain.response(x), method="knn")
    assert 100 < result.k < 1500
    assert np.std(result.mean - np.sin(2 * result.axes[0])) < 0.04
