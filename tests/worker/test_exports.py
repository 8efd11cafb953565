import csv
import io
import json

import numpy as np
import pytest

from worker.exports import to_csv, to_npz


def rows_of(*tables):
    return list(csv.reader(io.StringIO(to_csv(*tables).decode(), newline="")))


def test_numbers_keep_every_digit_and_missing_ones_are_empty():
    values = np.array([0.1 + 0.2, -1e-300, 1.7e15 + 0.25, -np.inf])
    header, *rows = rows_of({"x": values, "y": np.full(4, np.nan)})
    assert header == ["x", "y"]
    assert [(float(x), y) for x, y in rows] == [(value, "") for value in values]


@pytest.mark.parametrize("text", ["=1+1", "+x", "-x", "@SUM(A1)", "\tx", "\rx", "  =x"])
def test_a_spreadsheet_runs_no_text(text):
    assert rows_of({text: np.array([text]), "name": text}) == [[f"'{text}", "name"], [f"'{text}"] * 2]


def test_other_text_is_left_alone():
    texts = ['a,"b"', "two\nlines", "CD4-", "$1", "細胞"]
    assert rows_of({"label": np.array(texts), "low": -1.5})[1:] == [[text, "-1.5"] for text in texts]


def test_tables_stack_under_one_header():
    first = {"dataset": "a", "label": np.array([1, 2]), "p_1": np.array([0.5, 1.0]), "last": True}
    second = {"dataset": "b", "label": np.array(["=x"]), "p_x": np.array([0.25]), "last": None}
    assert rows_of(first, second, {"dataset": "c", "last": 7}) == [
        ["dataset", "label", "p_x", "p_1", "last"],
        ["a", "1", "", "0.5", "true"],
        ["a", "2", "", "1.0", "true"],
        ["b", "'=x", "0.25", "", ""],
        ["c", "", "", "", "7"],
    ]


def test_no_tables_are_an_empty_file():
    assert to_csv() == b""


def test_npz_holds_everything_without_pickle():
    density = np.random.default_rng(0).random((3, 2))
    provenance = {"request": {"bounds": [None, 1], "where": {"../a": 1}, "x": np.array(["p"])}}
    result = {
        "n": 3,
        "density": density,
        "axes": [np.arange(3.0), np.arange(2.0)],
        "classes": np.array(["=a", "細胞"]),
        "band": {"lower": np.array([np.nan])},
        "peaks": [],
        "contours": [
            {"share": 0.5, "polygons": [np.eye(2), np.ones((3, 2))]},
            {"share": 0.8, "polygons": []},
        ],
        "warnings": [{"code": "c", "message": "m"}],
        "provenance": provenance,
    }
    with np.load(io.BytesIO(to_npz(result)), allow_pickle=False) as file:
        arrays = dict(file)
    assert json.loads(arrays.pop("provenance").item())["request"] == provenance["request"] | {"x": ["p"]}
    np.testing.assert_equal(
        arrays,
        {
            "n": 3,
            "density": density,
            "axes.0": np.arange(3.0),
            "axes.1": np.arange(2.0),
            "classes": result["classes"],
            "band.lower": [np.nan],
            "peaks": np.empty(0),
            "contours.share": [0.5, 0.8],
            "contours.polygons.0.0": np.eye(2),
            "contours.polygons.0.1": np.ones((3, 2)),
            "contours.polygons.1": np.empty(0),
            "warnings.code": ["c"],
            "warnings.message": ["m"],
        },
    )
