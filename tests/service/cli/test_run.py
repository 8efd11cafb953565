"""`parzen run`: the same jobs, with no server."""

import subprocess
import sys
from importlib.resources import files

import numpy as np
import orjson
import pytest
from click.testing import CliRunner

from service.cli import main

EXAMPLES = files("service") / "examples"
CELLS, PANEL = str(EXAMPLES / "t_cells.csv"), str(EXAMPLES / "panel.fcs")


def run(*words):
    return CliRunner().invoke(main, ["run", *map(str, words)], catch_exceptions=False)


def result(*words):
    ran = run(*words)
    assert ran.exit_code == 0, ran.stderr
    return orjson.loads(ran.stdout)


def test_it_gives_what_the_service_gives(http):
    dataset = http.upload((EXAMPLES / "t_cells.csv").read_bytes())
    served = http.run("density", {"dataset": dataset["id"], "x": "cd4", "include": ["peaks"]})
    local = result("density", CELLS, "--x", "cd4", "--include", "peaks")
    assert local.keys() == served.keys()
    assert local["provenance"]["sha256"] == served["provenance"]["sha256"]
    np.testing.assert_allclose(local["density"], served["density"], atol=1e-10)


@pytest.mark.parametrize(
    ("words", "fields"),
    [
        ("--x CD4 --bandwidth .5e2", {"bandwidth": 50}),
        ("--x CD4,CD8 --bandwidth 50,70 --grid points=4,6", {"x": ["CD4", "CD8"], "bandwidth": [50, 70]}),
        ("--x CD4 --x CD8 --grid min=-1,max=5,9,points=3", {"grid": {"min": -1, "max": [5, 9], "points": 3}}),
        (
            "--x CD4 --include cdf --include band --quantiles 0.5",
            {"include": ["cdf", "band"], "quantiles": [0.5]},
        ),
        ("--x CD4 --compensate --transform kind=log10", {"compensate": True, "transform": {"kind": "log10"}}),
        ("--x CD4 --where column=CD3,min=900", {"where": [{"column": "CD3", "min": 900}]}),
        (
            "--x CD4 --where column=CD3,values=0,invert=true",
            {"where": [{"column": "CD3", "values": [0], "invert": True}]},
        ),
        ('--x CD4 --bounds 0,null --adaptive {"kind":"abramson"}', {"bounds": [0, None]}),
    ],
)
def test_options_spell_the_request(words, fields):
    gate = ["--where", "column=CD4,min=0"] if "bounds" in fields else []
    assert fields.items() <= result("density", PANEL, *words.split(), *gate)["provenance"]["request"].items()


def test_results_and_pictures_go_to_files(tmp_path):
    for name in ("out.csv", "out.npz", "out.json"):
        ran = run(
            "histogram", CELLS, "--x=cd4", "--bins=4", "-o", tmp_path / name, "--plot", tmp_path / "out.svg"
        )
        assert (ran.exit_code, ran.stdout) == (0, "")
    counts = orjson.loads((tmp_path / "out.json").read_bytes())["counts"]
    assert sum(counts) == 1500
    assert np.load(tmp_path / "out.npz")["counts"].tolist() == counts
    assert len((tmp_path / "out.csv").read_text().splitlines()) == 5
    assert "<svg" in (tmp_path / "out.svg").read_text()


def test_it_labels_the_rows_of_another_file(tmp_path):
    (tmp_path / "new.csv").write_text("cd8;cd4\n0,2;4,5\n5,0;0,3\n")
    labelled = result("knn", CELLS, "--x=cd4,cd8", "--labels=type", "--k=5", "--at", tmp_path / "new.csv")
    assert labelled["labels"] == ["helper", "cytotoxic"]


def test_a_file_is_needed_only_where_data_is():
    assert result("mise", "--mixture=bimodal", "--n=120")["bandwidth"] == pytest.approx([0.366884], rel=1e-3)


@pytest.mark.parametrize(
    ("words", "named"),
    [
        (["density", CELLS], "'cd4', 'cd8'"),
        (["density", CELLS, "--x=cd3"], "no column 'cd3'"),
        (["density", CELLS, "--x=cd4", "--bandwidth=-1"], "bandwidth"),
        (["density", CELLS, "--x=cd4", "--grid={points"], "not JSON"),
        (["density", CELLS, "--x=cd4", "--plot=out.gif"], ".png or .svg"),
        (["density", "absent.csv"], "does not exist"),
        (["densty", CELLS], "density"),
    ],
)
def test_mistakes_are_named(words, named):
    ran = run(*words)
    assert ran.exit_code != 0
    assert named in ran.stderr


def test_help_imports_nothing_heavy():
    code = "import sys, service.cli; print(sys.modules.keys() & {'numpy', 'flask', 'celery', 'marshmallow'})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_without_a_column_it_lists_the_names_and_labels():
    assert "'FITC-A' (CD3)" in run("density", PANEL).stderr
