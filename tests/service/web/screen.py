"""Reading the pages as a person would."""

import pytest
from playwright.sync_api import expect


def read_number(text):
    return float(text.replace("\N{MINUS SIGN}", "-").replace(",", "").removesuffix("%"))


def as_shown(value):
    """Equal to what the pages show of a value: four significant digits."""
    return pytest.approx(value, rel=5.01e-4, abs=0)


def settled(locator):
    expect(locator).to_be_visible()
    expect(locator).to_have_attribute("aria-busy", "false")


def assert_fits_and_is_labelled(page):
    """Nothing sticks out of a phone's screen, and every control has a name."""
    page.set_viewport_size({"width": 360, "height": 740})
    page.evaluate("new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)))")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    unnamed = """(controls) => controls
        .filter((one) => !(one.ariaLabel || one.labels.length || (one.type === "button" && one.textContent)))
        .map((one) => one.outerHTML)"""
    assert page.locator("input, select, textarea, button[type=button]").evaluate_all(unnamed) == []
