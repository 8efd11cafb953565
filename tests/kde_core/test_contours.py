import numpy as np
import pytest
from matplotlib.path import Path

from kde_core import Grid, InputError, estimate_density

CELLS = np.random.default_rng(0).normal(size=(2000, 2)) * [1, 30] + np.repeat([[0, 0], [9, 0]], 1000, axis=0)


def contours_of(x, **options):
    return estimate_density(x, include=["contours"], **options).contours


def signed_area(ring):
    x, y = (ring - ring[0]).T
    return (x[:-1] @ y[1:] - x[1:] @ y[:-1]) / 2


def test_the_contours_of_one_gaussian_are_known():
    for contour in contours_of([[3.0, 1.7e9]], bandwidth=[1, 2]):
        (ring,) = contour.polygons
        radii = np.hypot(*((ring - [3, 1.7e9]) / [1, 2]).T)
        np.testing.assert_allclose(radii, np.sqrt(-2 * np.log1p(-contour.share)), rtol=1e-3)
        assert contour.level == pytest.approx((1 - contour.share) / (4 * np.pi), rel=0.005)


def test_polygons_are_closed_and_hold_their_share_of_draws():
    h, rng = np.array([0.3, 10]), np.random.default_rng(1)
    draws = CELLS.repeat(20, axis=0) + h * rng.normal(size=(40_000, 2))
    for contour in contours_of(CELLS, bandwidth=h):
        assert len(contour.polygons) >= 2
        assert all(ring[0].tolist() == ring[-1].tolist() for ring in contour.polygons)
        inside = sum(Path(ring).contains_points(draws) for ring in contour.polygons) % 2
        assert inside.mean() == pytest.approx(contour.share, abs=0.008)


@pytest.mark.parametrize("where", [{"grid": Grid(0, 1, 3)}, {"at": [[0, 0]]}])
def test_where_the_density_is_shown_changes_nothing(where):
    usual, other = contours_of(CELLS), contours_of(CELLS, **where)
    assert [contour.level for contour in other] == pytest.approx([contour.level for contour in usual])


def test_a_hole_runs_clockwise():
    angles = np.linspace(0, 2 * np.pi, 200, endpoint=False)
    (contour,) = contours_of(np.c_[np.cos(angles), np.sin(angles)], bandwidth=0.1, contour_shares=0.8)
    assert [np.sign(signed_area(ring)) for ring in contour.polygons] == [1, -1]


def test_a_contour_closes_along_a_bound():
    (contour,) = contours_of([[0.0, 0.0]], bandwidth=1, bounds=[0, None], contour_shares=0.5)
    assert signed_area(contour.polygons[0]) == pytest.approx(np.pi / 2 * np.log(2), rel=0.005)


def test_a_share_beyond_the_grid_is_left_out_with_a_warning():
    x = np.vstack([CELLS, np.full((200, 2), 1e9)])
    result = estimate_density(x, bandwidth=[0.3, 10], include=["contours"])
    assert [contour.share for contour in result.contours] == [0.5, 0.8]
    assert "contour_missing" in {warning.code for warning in result.warnings}


@pytest.mark.parametrize(("x", "shares", "field"), [([1, 2], 0.5, "include"), (CELLS, [1], "contour_shares")])
def test_refusals(x, shares, field):
    with pytest.raises(InputError) as refusal:
        contours_of(x, contour_shares=shares)
    assert refusal.value.field == field
