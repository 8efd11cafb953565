import numpy as np
import pytest
from matplotlib.path import Path

from kde_core import InputError
from worker.datasets import Column, Dataset, Spillover, Words, column_arrays
from worker.preparation import outline, prepare
from worker.transforms import Axis

LOG = {"kind": "log10"}
MATRIX = [[1, 0.2, 0], [0.05, 1, 0], [0, 0, 1]]


class Watched(dict):
    """Read-only arrays that note which of them are asked for."""

    def __init__(self):
        self.asked = set()

    def __getitem__(self, key):
        self.asked.add(key)
        array = super().__getitem__(key)
        array.flags.writeable = False
        return array


def table(spillover=None, **cells):
    """A dataset whose columns are labelled `the NAME`. One named day holds dates."""
    columns, arrays = [], Watched()
    for place, (name, values) in enumerate(cells.items()):
        values = np.asarray(values)
        if values.dtype.kind == "U":
            words, codes = np.unique(values, return_inverse=True)
            arrays.update(column_arrays(place, np.where(values == "", -1, codes), Words.of(words.tolist())))
            columns.append(Column(name, f"the {name}", "text"))
        else:
            arrays.update(column_arrays(place, values))
            kind = "date" if name == "day" else "number"
            columns.append(Column(name, f"the {name}", kind, max=float(np.nanmax(values))))
    return Dataset("plate.csv", "hash", len(values), tuple(columns), arrays, spillover)


def plate():
    return table(
        a=[1, 10, np.nan, -5, 1000, 1e4],
        b=np.array([0.1, 2, 3, 4, 5, 6], np.float32),
        well=["x", "yy", "x", "x", "", "zy"],
        day=[0, 1, 2, 3, 4, 5],
    )


def prepared(dataset, other=None, **request):
    return prepare({"dataset": "one", **request}, {"one": dataset, "other": other}.get)


def codes(result):
    return [warning.code for warning in result.warnings]


def test_rows_lost_at_each_step_are_counted():
    result = prepared(plate(), x="a", labels="well", transform=LOG, where=[{"column": "a", "max": 1}], k=3)
    assert result.rows == {"read": 6, "missing": 2, "transform": 1, "where": 1, "used": 2}
    assert {name: np.asarray(value).tolist() for name, value in result.arguments.items()} == {
        "x": [0, 1],
        "labels": ["x", "yy"],
        "k": 3,
    }
    assert codes(result) == ["rows_missing", "rows_off_scale"]
    assert (result.axes, result.response, result.sha256) == (
        (Axis("a (the a)", LOG),),
        "well (the well)",
        "hash",
    )


@pytest.mark.parametrize(("wanted", "name"), [("A", "A"), ("a", "a"), ("the a", "a"), (" THE B ", "b")])
def test_columns_match_exactly_before_loosely(wanted, name):
    assert prepared(table(a=[1], A=[2], b=[3]), x=wanted).axes[0].name == f"{name} (the {name})"


def test_only_the_columns_used_are_read():
    dataset = table(Spillover(["a", "b", "c"], MATRIX), a=[1], b=[2], c=[3], d=[4], well=["x"])
    request = {"dataset": "one", "x": ["a", "d"], "labels": "well", "compensate": True}
    arguments = outline(request, lambda _: dataset)
    assert (arguments["x"].shape, arguments["x"].strides, dataset.arrays.asked) == ((1, 2), (0, 0), set())
    prepare(request | {"labels": None}, lambda _: dataset)
    assert dataset.arrays.asked == {"0", "1", "3"}


@pytest.mark.parametrize("compensate", [True, MATRIX, {"columns": ["the a", "B", "c"], "matrix": MATRIX}])
def test_compensation_recovers_the_true_signals(compensate):
    true = np.random.default_rng(0).lognormal(size=(50, 3))
    dataset = table(Spillover(["a", "b", "c"], MATRIX), **dict(zip("abc", (true @ MATRIX).T, strict=True)))
    result = prepared(dataset, x=["b", "a"], compensate=compensate, transform=LOG)
    np.testing.assert_allclose(result.arguments["x"], np.log10(true[:, [1, 0]]), atol=1e-12)


@pytest.mark.parametrize(
    ("condition", "days"),
    [
        ({"column": "b", "min": 2, "max": 4}, [1, 2, 3]),
        ({"column": "b", "min": 2, "max": 4, "invert": True}, [0, 4, 5]),
        ({"column": "b", "values": [0.1, "6"]}, [0, 5]),
        ({"column": "b", "max": 0.1}, [0]),
        ({"column": "b", "max": 2.99999999999}, [0, 1]),
        ({"columns": ["day", "b"], "polygon": [[0, 0], [0, 0.1], [9, 0.1]]}, [0]),
        ({"column": "well", "values": ["x"], "invert": True}, [1, 4, 5]),
        ({"column": "a", "values": [1, 10], "invert": True}, [2, 3, 4, 5]),
        ({"column": "well", "values": ["yy", "x"]}, [0, 1, 2, 3]),
        ({"column": "day", "min": "1970-01-04T12:00"}, [4, 5]),
        ({"columns": ["day", "b"], "polygon": [[1, 2], [4, 2], [4, 5]]}, [1, 2, 3, 4]),
    ],
)
def test_gates_include_their_edges(condition, days):
    assert prepared(plate(), x="day", where=[condition]).arguments["x"].tolist() == days


@pytest.mark.parametrize(("value", "kept"), [(True, [1, 3]), ("A1 ", [4]), (7.0, [5])])
def test_values_match_text_as_files_spell_them(value, kept):
    dataset = table(a=[1, 2, 3, 4, 5], flag=["TRUE", "FALSE", "True", "A1 ", "7"])
    result = prepared(dataset, x="a", where=[{"column": "flag", "values": [value]}])
    assert (result.arguments["x"].tolist(), codes(result)) == (kept, [])


@pytest.mark.parametrize(
    ("column", "values", "message"),
    [
        ("b", [2, 7], "No row has 7 in 'b', which runs from 0.1 to 6 (untransformed)."),
        ("day", [1, 1.5], "No row has 1970-01-02T12:00 in 'day', which runs from 1970-01-01 to 1970-01-06."),
    ],
)
def test_a_number_that_no_row_has_is_reported(column, values, message):
    result = prepared(plate(), x="b", where=[{"column": column, "values": values}])
    assert [warning.message for warning in result.warnings] == [message]


def test_a_concave_polygon_agrees_with_matplotlib():
    points = np.random.default_rng(0).uniform(-1, 5, (5000, 2))
    polygon = [[0, 0], [4, 0], [4, 4], [2, 1], [0, 4]]
    dataset = table(a=points[:, 0], b=points[:, 1])
    result = prepared(dataset, x=["a", "b"], where=[{"columns": ["a", "b"], "polygon": polygon}])
    np.testing.assert_array_equal(result.arguments["x"], points[Path(polygon).contains_points(points)])


def test_a_gate_is_in_transformed_units_only_if_its_column_is():
    dataset, where = table(a=[1, 10, 1e4], b=[1, 10, 100]), [{"column": "a", "min": 2}]
    named = prepared(dataset, x="b", transform={"a": LOG, "b": LOG}, where=where)
    assert (named.arguments["x"].tolist(), codes(named)) == ([2], [])
    unnamed = prepared(dataset, x="b", transform=LOG, where=where)
    assert (unnamed.arguments["x"].tolist(), codes(unnamed)) == ([1, 2], ["gate_units"])
    assert "If 2 is on the transformed scale, give 100 in its place" in unnamed.warnings[0].message
    assert codes(prepared(dataset, x="b", transform=LOG, where=[{"column": "a", "min": 500}])) == []


def test_likely_slips_are_reported():
    dataset = table(Spillover(["b"], [[1]]), a=[1, 2], b=[1, 2], kind=["T", "t"])
    where = [{"column": "kind", "values": ["T", "t", "B"]}]
    result = prepared(dataset, x="a", labels="kind", where=where, compensate=True)
    assert codes(result) == ["not_compensated", "gate_values", "labels_alike"]


@pytest.mark.parametrize(("labels", "kind"), [([1.0, 2.0], "i"), ([1.5, 2.0], "f"), (["1", "b"], "U")])
def test_labels_keep_their_type(labels, kind):
    found = prepared(table(a=[1, 2], c=labels), x="a", labels="c").arguments["labels"]
    assert (found.tolist(), found.dtype.kind) == (labels, kind)


def test_another_dataset_is_prepared_the_same_way_with_its_own_matrix():
    known = table(Spillover(["a", "b"], np.eye(2).tolist()), a=[1, 10], b=[1, 1], kind=["x", "y"])
    other = table(Spillover(["A", "b"], [[1, 0], [1, 1]]), b=[1, 1, 9], A=[101, 0, 19])
    where = [{"column": "b", "max": 5}, {"column": "kind", "values": ["x", "y"]}]
    steps = {"compensate": True, "transform": LOG, "where": where}
    result = prepared(known, other, x="a", labels="kind", at={"dataset": "other"}, **steps)
    assert result.arguments["at"].tolist() == [2]
    assert result.rows["at"] == {"read": 3, "missing": 0, "transform": 1, "where": 1, "used": 1}


def test_inline_data_passes_through_or_is_prepared_by_its_given_names():
    x, labels = np.array([[1.0, 5], [10, 6], [100, 7]]), np.array(["a", "b", "a"])
    plain = prepare({"x": x, "labels": labels}, None)
    assert plain.arguments["x"] is x
    assert plain.sha256 != prepare({"x": x + 1, "labels": labels}, None).sha256
    steps = {"transform": {"x1": LOG}, "where": [{"column": "labels", "values": ["a"]}]}
    result = prepare({"x": x, "labels": labels, **steps}, None)
    assert (result.arguments["x"].tolist(), result.sha256) == ([[0, 5], [2, 7]], plain.sha256)


@pytest.mark.parametrize(
    ("request_", "field", "words"),
    [
        ({"x": ["a", "rfp"]}, "x/1", r"It has 'a' \(the a\), 'b'"),
        ({"x": ["a", "A"]}, "x/1", "twice"),
        ({"x": "a", "y": "well"}, "y", "cannot be used as numbers"),
        ({"x": np.ones(3)}, "x", "names a column"),
        ({"x": "a", "dataset": None}, "x", "Give `dataset`"),
        ({"x": "a", "compensate": True}, "compensate", "no usable spillover"),
        ({"x": "a", "compensate": MATRIX}, "compensate", "which columns"),
        ({"x": ["a", "b"], "compensate": [[1, 1], [1, 1]]}, "compensate", "no inverse"),
        ({"x": "day", "transform": LOG}, "transform", "dates"),
        ({"x": "a", "where": [{"column": "a", "min": 2, "max": 1}]}, "where/0", "above"),
        ({"x": "a", "where": [{"column": "day", "min": "soon"}]}, "where/0/min", "a date"),
        ({"x": "a", "at": {"dataset": "other"}}, "at", "no column 'a'"),
        ({"x": np.ones(3), "y": np.ones(2), "dataset": None, "transform": LOG}, "y", "each of the 3"),
    ],
)
def test_refusals_that_need_no_data(request_, field, words):
    with pytest.raises(InputError, match=words) as refusal:
        outline({"dataset": "one", **request_}, {"one": plate(), "other": table(c=[1])}.get)
    assert refusal.value.field == field


@pytest.mark.parametrize(
    ("request_", "words"),
    [
        ({"x": "b", "transform": LOG, "where": [{"column": "b", "min": 9}]}, r"from 0 to 2 \(log10\)"),
        ({"x": "b", "where": [{"column": "well", "values": ["X"]}]}, "holds 'x', 'y'"),
        ({"x": "a", "transform": LOG}, "No row is left"),
        ({"x": "b", "labels": "id"}, "too long to tell apart"),
    ],
)
def test_refusals_that_only_the_data_reveals(request_, words):
    with pytest.raises(InputError, match=words):
        prepared(table(a=[0, -1], b=[1, 100], well=["x", "y"], id=[1e17, 2e17]), **request_)
