"""The examples in the docs run, in order, as a reader would type them."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.processes import clean_environment

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
RUNNERS = {"sh": ["bash", "-euo", "pipefail", "-c"], "python": [sys.executable, "-W", "error", "-c"]}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize(
    ("page", "language"),
    [(page, language) for page in PAGES for language in RUNNERS if blocks(page, language)],
    ids=lambda value: getattr(value, "name", value),
)
def test_the_examples_run(page, language, service, tmp_path):
    shutil.copytree(ROOT / "service" / "examples", tmp_path / "service" / "examples")
    # An error answer must fail the example, as it would not under a plain curl.
    (tmp_path / ".curlrc").write_text("fail\nsilent\nshow-error\n")
    environment = clean_environment(url=service.url) | {
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
        "CURL_HOME": str(tmp_path),
    }
    code = "\n".join(blocks(page, language)).replace("http://127.0.0.1:8000", service.url)
    ran = subprocess.run(
        [*RUNNERS[language], code], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert ran.returncode == 0, ran.stdout[-2000:] + ran.stderr
    assert '"status":"failed"' not in ran.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
