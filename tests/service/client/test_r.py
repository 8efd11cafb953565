"""The R example of the docs."""

import shutil
import subprocess

import numpy as np
import pytest

from tests.processes import clean_environment
from tests.test_docs import ROOT, blocks

# What R itself makes of the same data at the bandwidth that came back.
COMPARISON = """
own <- sapply(curve$x, \\(q) mean(dnorm(q, faithful$eruptions, job$result$bandwidth)))
write.table(cbind(curve$density, own), "both.txt", row.names = FALSE, col.names = FALSE)
"""


def has_r_packages():
    probe = ["Rscript", "-e", "library(httr2); library(jsonlite)"]
    return shutil.which("Rscript") and subprocess.run(probe, capture_output=True).returncode == 0


def test_the_r_example_gives_the_density_that_r_would(service, tmp_path):
    if not has_r_packages():
        pytest.skip("It needs Rscript with the packages httr2 and jsonlite.")
    [example] = blocks(ROOT / "docs" / "clients.md", "r")
    (tmp_path / "example.R").write_text(example + COMPARISON)
    subprocess.run(["Rscript", "example.R"], cwd=tmp_path, env=clean_environment(url=service.url), check=True)
    ours, theirs = np.loadtxt(tmp_path / "both.txt").T
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-8 * theirs.max())
