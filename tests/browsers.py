"""A headless Chromium for tests and benchmarks: the one that PARZEN_TEST_BROWSER names, or one on PATH."""

import os
import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

NAMES = ("chromium", "chromium-browser", "google-chrome")
NO_BROWSER = f"No browser: put one of {', '.join(NAMES)} on PATH, or its path in PARZEN_TEST_BROWSER."
# It calls nobody of its own accord, and no name but a loopback address resolves.
OFFLINE = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


def find_chromium():
    return os.environ.get("PARZEN_TEST_BROWSER") or next(filter(None, map(shutil.which, NAMES)), None)


@contextmanager
def chromium(path):
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=path, args=OFFLINE) as browser,
    ):
        yield browser
