import csv
import io

import numpy as np
import pytest

from kde_core import Grid
from tests.worker.outcomes import LOG10, SHAPES, example, outcome_of
from worker.exports import to_csv, to_npz
from worker.kinds import KIND_NAMES, load_kind
from worker.sketches import CLOUD_ROWS, SCATTER_ROWS
from worker.transforms import Axis


def table_of(outcome):
    return load_kind(outcome.kind).table(outcome)


def test_every_kind_has_examples_and_no_other_name_loads():
    assert set(KIND_NAMES) == {kind for kind, _ in SHAPES}
    with pytest.raises(LookupError, match="density"):
        load_kind("__init__")


@pytest.mark.parametrize(("kind", "name"), SHAPES)
def test_every_result_has_a_table_a_summary_and_an_archive(kind, name):
    outcome = example(kind, name)
    table, summary = table_of(outcome), load_kind(kind).summary(outcome)
    ((length,),) = {column.shape for column in table.values()}
    header, *rows = csv.reader(io.StringIO(to_csv(table).decode()))
    assert (header, len(rows)) == (list(table), length)
    assert {type(cell) for cell in summary.values()} <= {int, float, str}
    with np.load(io.BytesIO(to_npz(outcome.result)), allow_pickle=False) as archive:
        assert dict(archive)["n"] == summary["n"]


def test_each_row_of_a_grid_holds_its_own_point():
    x = np.random.default_rng(0).normal(size=(30, 2))
    plane = {"x": x, "y": 3 * x[:, 0] - 2 * x[:, 1], "bandwidth": 5, "grid": Grid(-1, 1, [3, 4])}
    table = table_of(outcome_of("regression", include=["slope"], **plane))
    np.testing.assert_allclose(table["mean"], 3 * table["x_1"] - 2 * table["x_2"], atol=1e-9)
    np.testing.assert_allclose([table["slope_1"], table["slope_2"]], [[3] * 12, [-2] * 12])


def test_coordinates_are_also_given_as_the_file_had_them():
    axes = [Axis("Dose", LOG10), Axis("Day", date=True)]
    table = table_of(outcome_of("density", axes, x=[[0, 0]], bandwidth=1, at=[[2, 19_723.5], [3, 1e9]]))
    assert table["x_1_untransformed"].tolist() == [100, 1000]
    assert table["x_2_date"].astype(str).tolist() == ["2024-01-01T12:00:00.000", "NaT"]


def test_labels_come_with_their_probabilities_and_shares():
    outcome = outcome_of("knn", x=[0, 1, 10, 11], labels=["b", "b", "a", "a"], k=2, at=[0, 1, 2, 10])
    table, summary = table_of(outcome), load_kind("knn").summary(outcome)
    assert (table["label"].tolist(), table["probability_a"].tolist()) == (list("bbba"), [0, 0, 0, 1])
    assert (summary["share_a"], summary["share_b"]) == (0.25, 0.75)


def test_a_summary_names_the_populations():
    summary = load_kind("density").summary(example("density", "populations"))
    assert summary["peaks"] == 2
    assert summary["peak_1"] < summary["threshold_1"] < summary["peak_2"]
    assert summary["share_2"] == pytest.approx(0.3, abs=0.02)


def test_thinning_keeps_pairs_and_follows_no_period():
    x = np.arange(4.0 * SCATTER_ROWS)
    sketch = outcome_of("regression", x=x, y=x % 4, bandwidth=500, at=[1]).sketch
    assert sketch["y"].tolist() == (sketch["x"][:, 0] % 4).tolist()
    np.testing.assert_allclose(np.bincount(sketch["y"].astype(int)), SCATTER_ROWS / 4, rtol=0.02)


@pytest.mark.parametrize("rows", [10, 3 * CLOUD_ROWS])
def test_a_sketch_leaves_out_rows_of_weight_zero(rows):
    x = np.arange(2.0 * rows).reshape(rows, 2)
    sketch = outcome_of("density", x=x, weights=np.arange(rows) % 2, bandwidth=1, at=[[0, 0]]).sketch
    assert (sketch["x"][:, 0] % 4).tolist() == [2] * min(rows // 2, CLOUD_ROWS)


def test_the_histogram_of_whole_numbers_has_no_comb():
    x = np.random.default_rng(0).permutation(np.arange(200.0).repeat(300))
    sketch = outcome_of("density", x=x, bandwidth=3, grid=Grid(20, 180)).sketch
    np.testing.assert_allclose(sketch["density"], 1 / 200)
