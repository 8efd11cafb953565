import numpy as np
import pytest

from kde_core.column import Column, median
from tests.kde_core import formulas


@pytest.mark.parametrize(
    "values", [[1, 1, 1, 2, 2, 2], [1, 1, 1, 2, 2], [1, 2, 2, 2, 3, 9], [0, 1, 5, 5, 5, 5, 7, 8]]
)
def test_the_median_of_tied_values(values):
    assert median(np.array(values, float)) == np.median(values)


@pytest.mark.parametrize("kind", formulas.HARD_DATA)
@pytest.mark.parametrize("rows", [2, 50, 51])
def test_the_median_distance_from_the_median(kind, rows):
    x = formulas.hard_data(kind, rows)[:, 0]
    assert Column.of(x).mad == pytest.approx(np.median(np.abs(x - np.median(x))), rel=1e-12)


@pytest.mark.parametrize(
    ("weights", "marks"), [(None, [1, 1, 2, 3, 4]), (np.array([1, 1, 1, 9.0]), [1, 3, 4, 4, 4])]
)
def test_marks_part_the_weight_evenly(weights, marks):
    assert Column.of(np.arange(1.0, 5), weights).marks(5).tolist() == marks
