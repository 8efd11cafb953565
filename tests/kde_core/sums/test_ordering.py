"""Sorting in pieces."""

import numpy as np
import pytest

from kde_core.sums import ordering
from tests.kde_core import formulas


@pytest.mark.parametrize("kind", ["normal", "massive ties"])
def test_a_long_sort_in_runs_is_a_sort(kind):
    values = formulas.hard_data(kind, 1_100_001, dims=2)[:, 0]
    order = ordering.ascending(values)
    np.testing.assert_array_equal(values[order], np.sort(values))
    assert np.bincount(order).max() == 1
