from pathlib import Path

import numpy as np
import pytest

import service
from scripts.make_examples import write_examples
from service.readers import read_dataset
from worker.preparation import prepare

EXAMPLES = Path(service.__file__).with_name("examples")


def test_the_script_makes_the_shipped_files(tmp_path):
    write_examples(tmp_path)
    made = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    assert made == {path.name: path.read_bytes() for path in EXAMPLES.iterdir() if path.suffix != ".md"}


def test_the_panel_gives_back_the_shares_that_were_simulated():
    panel = read_dataset(EXAMPLES / "panel.fcs", "panel.fcs")
    request = {
        "dataset": "panel",
        "x": "CD4",
        "compensate": True,
        "transform": {"CD3": {"kind": "arcsinh"}, "CD4": {"kind": "arcsinh"}},
        "where": [{"column": "CD3", "min": 2.5}],
    }
    cd4 = prepare(request, lambda _: panel).arguments["x"]
    assert len(cd4) / panel.rows == pytest.approx(0.5, abs=0.015)
    assert np.mean(cd4 > 2) == pytest.approx(0.64, abs=0.015)
