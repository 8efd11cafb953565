import os
import re

import pytest
from playwright.sync_api import expect

from tests.browsers import NO_BROWSER, chromium, find_chromium

PATIENCE = 60_000  # Milliseconds. Only a failing test waits this long.


@pytest.fixture(scope="session", autouse=True)
def browser_path():
    """It comes before all other fixtures, so that no service starts for tests that cannot run."""
    if not (path := find_chromium()):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(NO_BROWSER)
    return path


@pytest.fixture(scope="module")
def browser(browser_path):
    expect.set_options(timeout=PATIENCE)
    with chromium(browser_path) as launched:
        yield launched


@pytest.fixture
def refusals():
    """Chromium logs an error for each request that fails. A test lists here the statuses that it provokes."""
    return set()


@pytest.fixture
def page(browser, refusals):
    """A fresh tab, which must log no error or warning, and load nothing from elsewhere."""
    complaints, origins = [], set()

    def hear(message):
        refused = re.match(r"Failed to load resource: .* status of (\d+)", message.text)
        if message.type in ("error", "warning") and not (refused and int(refused[1]) in refusals):
            complaints.append(message.text)

    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        context.set_default_timeout(PATIENCE)
        tab = context.new_page()
        tab.on("console", hear)
        tab.on("pageerror", lambda error: complaints.append(error.stack))
        tab.on(
            "request", lambda request: origins.update(re.findall(r"^(?:blob:)?(\w+://[^/]+)", request.url))
        )
        yield tab
    assert complaints == []
    assert len(origins) <= 1
