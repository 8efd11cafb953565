import numpy as np
import pytest

from kde_core.sums.ends import extent


@pytest.mark.parametrize("shape", [(1, 1), (63, 3), (65, 2), (1000, 30), (900_001, 1)])
def test_the_ends_of_each_axis(shape):
    x = np.random.default_rng(0).normal(size=shape)
    x[-1, 0] = 9.0
    np.testing.assert_array_equal(extent(x), [x.min(axis=0), x.max(axis=0)])


@pytest.mark.parametrize("row", [0, 64, 500, 999])
def test_no_later_row_hides_a_nan(row):
    x = np.arange(2000.0).reshape(-1, 2)
    x[row, 1] = np.nan
    assert np.isnan(extent(x)[1]).tolist() == [False, True]
