import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kde_core.sums.far_neighbours import kth_squares
from kde_core.sums.neighbours import kth_distance, search
from kde_core.sums.sites import Sites
from kde_core.sums.tiles import Tiles
from tests.kde_core import formulas


def distances(x, at):
    return np.sqrt(sum((x[:, axis] - at[:, axis, None]) ** 2 for axis in range(x.shape[1])))


@pytest.mark.usefixtures("ties_merged_or_not")
@pytest.mark.parametrize("kind", formulas.HARD_DATA)
@formulas.seeded
@given(
    dims=st.sampled_from([1, 2, 3, 8, 30]),
    k=st.sampled_from([1, 4, 15, 40, 333, 1500]),
    units=st.sampled_from(formulas.UNITS),
    seed=st.integers(0, 1000),
)
def test_every_row_takes_its_share_of_the_places(kind, dims, k, units, seed):
    unit, (shift, scale) = formulas.hard_data(kind, 1500, dims, seed), units
    x, at = shift + scale * unit, shift + scale * formulas.hard_queries(unit, 100, seed)
    values, sites = np.random.default_rng(seed).random(len(x)), Sites.of(x)
    totals = sites.total(values)
    found = search(sites, at, k, lambda near: (near.shares(k) * totals[near.sites]).sum(axis=1))

    apart = distances(x, at)
    radii = np.sort(apart)[:, [k - 1]]
    nearer, tied = apart < radii, apart == radii
    exact = nearer @ values + (k - nearer.sum(axis=1)) / tied.sum(axis=1) * (tied @ values)
    np.testing.assert_allclose(found, exact, rtol=1e-12)
    np.testing.assert_array_equal(kth_distance(x, at, k), radii[:, 0])


def test_many_distinct_rows_tied_at_one_distance():
    x = np.vstack([np.eye(150), -np.eye(150)])
    takers = search(Sites.of(x), np.zeros((1, 150)), 3, lambda near: (near.shares(3) == 0.01).sum(axis=1))
    assert takers == [300]


@pytest.mark.parametrize("scale", [1e-290, 1e-170, 1e160, 1e290])
def test_squares_neither_overflow_nor_underflow(scale):
    x = formulas.hard_data("normal", 300, 2)
    np.testing.assert_allclose(
        kth_distance(x * scale, x * scale, 5), kth_distance(x, x, 5) * scale, rtol=1e-12
    )


def test_an_immense_outlier_leaves_the_others_exact():
    x = formulas.hard_data("normal", 300, 2)
    np.testing.assert_array_equal(kth_distance(np.vstack([x, [1e200, 0]]), x, 5), kth_distance(x, x, 5))


def test_sites_merge_equal_rows_and_both_zeros():
    sites = Sites.distinct(np.array([[0.0, 1.0], [2.0, 1.0], [-0.0, 1.0], [1.0, 2.0]]))
    assert sites.of_row.tolist() == [0, 1, 0, 2]
    assert sites.counts.tolist() == [2, 1, 1]


@pytest.mark.parametrize(("twins", "merged"), [(0, False), (100, False), (40_000, True)])
def test_rows_are_merged_where_ties_are_common(twins, merged):
    x = formulas.hard_data("normal", 100_000, dims=2)
    x[len(x) - twins :] = x[:twins]
    assert len(Sites.of(x).points) == len(x) - merged * twins


def test_sites_of_more_rows_than_are_merged_at_once():
    x = formulas.hard_data("rounded", 1_100_000, dims=2)
    sites = Sites.distinct(x)
    np.testing.assert_array_equal(sites.points[sites.of_row], x)
    assert len(np.unique(sites.points + 0.0, axis=0)) == len(sites.points)


@pytest.mark.parametrize("kind", formulas.HARD_DATA)
@formulas.seeded
@given(rows=st.integers(1, 3000), share=st.floats(0, 1), dims=st.integers(2, 3), seed=st.integers(0, 99))
def test_the_ring_of_tiles_holds_the_kth_row(kind, rows, share, dims, seed):
    x, k = formulas.hard_data(kind, rows, dims, seed), max(1, round(share * rows))
    at = formulas.hard_queries(x, 200, seed)
    exact = np.sort(distances(x, at))[:, k - 1]
    np.testing.assert_array_equal(np.sqrt(kth_squares(x, at, k, np.ones(dims))), exact)


def test_a_ring_of_tied_rows():
    x = np.repeat([[3.0, 4.0], [6.0, 8.0]], 64, axis=0)
    assert [kth_squares(x, np.zeros((1, 2)), k, np.ones(2))[0] for k in (1, 64, 65, 128)] == [
        25,
        25,
        100,
        100,
    ]


@settings(formulas.seeded, max_examples=15)
@given(kind=st.sampled_from(list(formulas.HARD_DATA)), count=st.sampled_from([1, 64, 65, 1000, 40_000]))
def test_tiles_of_a_line_are_in_order(kind, count):
    tiles = Tiles.of(formulas.hard_data(kind, count), 64, np.ones(1))
    assert np.array_equal(np.sort(tiles.order.ravel()[:count]), np.arange(count))
    assert (tiles.tree.high[:-1:2] <= tiles.tree.low[2::2]).all()


@pytest.mark.parametrize("kind", ["rounded", "outliers"])
@pytest.mark.parametrize("scale", [1e-170, 1.0, 1e160])
def test_the_radius_of_a_wide_span(kind, scale):
    x, units = formulas.hard_data(kind, 900, dims=2), np.array([1.0, 4.0])
    exact = np.sort(np.linalg.norm((x - x[:100, None]) / units, axis=2))[:, 599]
    np.testing.assert_allclose(
        kth_distance(scale * x, scale * x[:100], 600, units), scale * exact, rtol=1e-14
    )
