import re

import numpy as np
import pytest
from playwright.sync_api import expect

from kde_core import estimate_density, mixture_error, select_bandwidth
from kde_core.mixtures import MIXTURES
from tests.service.web.screen import as_shown, assert_fits_and_is_labelled, read_number, settled

CURVES = {"bias2": "Bias²", "variance": "Variance", "mise": "MISE", "ise": "Sample ISE"}
FRAMES = "**/v1/laboratory?*"


def sample(mixture="bimodal", n=120, seed=3500):
    return MIXTURES[mixture].sample(200, seed)[:n]


def chosen(method, **which):
    return select_bandwidth(sample(**which), method=method).bandwidth.item()


class Lab:
    def __init__(self, page):
        self.page = page
        self.h_slider = page.get_by_label("Bandwidth slider")
        self.n_slider = page.get_by_label("Sample size slider")

    def settle(self):
        settled(self.page.locator("#lab"))

    def enter(self, name, text):
        self.page.fill(f"#{name}", text)
        self.page.press(f"#{name}", "Enter")

    def press(self, button):
        self.page.get_by_role("button", name=button).click()

    def path(self, selector):
        self.settle()
        return self.page.get_attribute(selector, "d")

    def points(self, selector):
        return np.array(re.findall(r"[ML](\S+) ([-\d.]+)", self.path(selector)), dtype=float).T

    def slider_range(self):
        self.settle()
        return [float(self.h_slider.get_attribute(end)) for end in ("min", "max")]

    def assert_shows(self, h, mixture="bimodal", n=120, seed=3500):
        self.settle()
        shown = self.page.evaluate(
            """(ids) => Object.fromEntries(ids.map((id) => [id, document.getElementById(id)])
                .map(([id, node]) => [id, node.value ?? node.textContent]))""",
            ["mixture", "n", "n-slider", "seed", "h", "h-slider", *CURVES],
        )
        errors = mixture_error(mixture, x=sample(mixture, n, seed), candidates=[h])
        expected = {name: as_shown(getattr(errors, name).item()) for name in CURVES}
        expected |= {"n": n, "n-slider": n, "seed": seed, "h": as_shown(h), "h-slider": pytest.approx(h)}
        assert shown.pop("mixture") == mixture
        assert {name: read_number(text) for name, text in shown.items()} == expected


@pytest.fixture
def lab(page, service):
    page.goto(f"{service.url}/lab")
    opened = Lab(page)
    opened.settle()
    return opened


def test_it_opens_on_silvermans_h_and_draws_what_the_core_computes(lab):
    h = chosen("silverman")
    lab.assert_shows(h)

    # The true density fixes the scale of the panel, on which the estimate and the rug must then be right.
    across, down = lab.points("#densities .line.truth")
    x_at = np.polynomial.Polynomial.fit(across[[0, -1]], [-4, 4], 1)
    density_at = np.polynomial.Polynomial.fit(down, MIXTURES["bimodal"].density(x_at(across)), 1)
    assert density_at(down) == pytest.approx(MIXTURES["bimodal"].density(x_at(across)), abs=1e-3)
    across, down = lab.points("#densities .line.estimate")
    estimate = estimate_density(sample(), bandwidth=h, at=x_at(across)).density
    assert density_at(down) == pytest.approx(estimate, abs=1e-3)
    assert x_at(lab.points("#densities .rug")[0]) == pytest.approx(sample(), abs=2e-3)

    errors = mixture_error("bimodal", x=sample(), candidates=np.geomspace(0.02, 2.5, 120))
    heights = np.concatenate([lab.points(f"#errors .line.{name}")[1] for name in CURVES])
    logs = np.log(np.concatenate([getattr(errors, name) for name in CURVES]))
    assert np.polynomial.Polynomial.fit(logs, heights, 1)(logs) == pytest.approx(heights, abs=0.1)
    assert_fits_and_is_labelled(lab.page)


def test_sliders_follow_the_pointer_and_the_keys(lab):
    lab.h_slider.fill("0.5")
    lab.assert_shows(0.5)
    for key, h in [("ArrowRight", 0.51), ("Shift+ArrowUp", 0.61), ("ArrowDown", 0.6), ("Home", 0.02)]:
        lab.h_slider.press(key)
        lab.assert_shows(h)
    lab.h_slider.press("Shift+ArrowLeft")
    for key, n in [("ArrowLeft", 119), ("Shift+ArrowRight", 129), ("End", 200), ("Home", 2)]:
        lab.n_slider.press(key)
        lab.assert_shows(0.02, n=n)

    for handle, low, high in [(lab.h_slider, 1.1, 1.4), (lab.page.locator("#errors"), 0.1, 0.3)]:
        box = handle.bounding_box()
        lab.page.mouse.move(box["x"] + 0.9 * box["width"], box["y"] + box["height"] / 2)
        lab.page.mouse.down()
        lab.page.mouse.move(box["x"] + 0.5 * box["width"], box["y"] + box["height"] / 2, steps=8)
        lab.page.mouse.up()
        h = float(lab.h_slider.input_value())
        assert low < h < high
        lab.assert_shows(h, n=2)


def test_the_slider_widens_for_a_typed_h_and_holds_still_while_it_moves(lab):
    assert lab.slider_range() == [0.02, 2.5]
    lab.enter("h", "20")
    lab.assert_shows(20)
    lab.h_slider.press("Shift+ArrowLeft")
    lab.assert_shows(19.9)
    assert lab.slider_range() == [0.02, 20]
    lab.enter("h", "1e-6")
    lab.assert_shows(1e-6)
    assert lab.slider_range() == [1e-6, 2.5]
    expect(lab.page.get_by_text("Spikes run off the top")).to_be_visible()


def test_buttons_set_the_h_of_each_rule_for_the_sample_shown(lab):
    which = {"mixture": "claw", "n": 77, "seed": 9}
    lab.page.get_by_label("Distribution").select_option(label="Claw")
    lab.enter("n", "77")
    lab.enter("seed", "9")
    lab.assert_shows(chosen("silverman"), **which)
    rules = {
        "Leave-one-out h": chosen("loo", **which),
        "Default h": chosen("auto", **which),
        "MISE-optimal h": mixture_error("claw", n=77).bandwidth.item(),
        "Silverman h": chosen("silverman", **which),
    }
    for name, h in rules.items():
        lab.press(name)
        lab.assert_shows(h, **which)
        expect(lab.page.get_by_role("button", pressed=True)).to_have_text(f"{name} {h:.4g}")


def test_only_a_new_sample_redraws_and_it_moves_ise_alone(lab):
    def curves():
        return {name: lab.path(f"#errors .line.{name}") for name in CURVES}

    rug = lab.path("#densities .rug")
    lab.enter("h", "0.2")
    assert lab.path("#densities .rug") == rug
    lab.enter("n", "150")
    assert lab.path("#densities .rug").startswith(rug)

    before = curves()
    lab.press("New sample")
    lab.assert_shows(0.2, n=150, seed=3501)
    assert [name for name, path in curves().items() if path != before[name]] == ["ise"]


def test_bad_entries_keep_the_value_and_say_why(lab):
    lab.enter("h", "0.3")
    bad = {
        "h": (["0", "-1", "20.5", ""], "above 0 and at most 20"),
        "n": (["1", "201", "7.5"], "whole number from 2 to 200"),
        "seed": (["", "1.5", "seven"], "must be a whole number"),
    }
    for name, (texts, reason) in bad.items():
        for text in texts:
            lab.enter(name, text)
            expect(lab.page.locator(f"#{name}-note")).to_contain_text(reason)
            lab.assert_shows(0.3)
    lab.enter("h", "1e-200")
    expect(lab.page.locator("#h-note")).to_contain_text("below 1e-100")
    lab.enter("h", "0.4")
    expect(lab.page.locator("#h-note")).to_be_empty()


def test_a_seed_wraps_with_a_note(lab):
    h, note = chosen("silverman"), lab.page.locator("#seed-note")
    for text, seed in [(str(2**70 + 5), 5), ("-1", 2**32 - 1)]:
        lab.enter("seed", text)
        lab.assert_shows(h, seed=seed)
        expect(note).to_contain_text(f"{text} wraps round to {seed}")
    lab.press("New sample")
    lab.assert_shows(h, seed=0)
    expect(note).to_contain_text("wraps round to 0")
    lab.press("New sample")
    expect(note).to_be_empty()


def test_the_address_keeps_the_state_and_reset_clears_it(lab, service):
    page, lines = lab.page, lab.page.locator("#errors .line")
    for hidden, (name, label) in enumerate(CURVES.items(), start=1):
        page.get_by_label(label, exact=True).uncheck()
        expect(lines).to_have_count(4 - hidden)
        expect(page.locator(f"#errors .{name}")).to_have_count(0)
    page.get_by_label("Variance", exact=True).check()
    page.get_by_label("Distribution").select_option("outlier")
    for name, text in {"n": "31", "seed": "8", "h": "3.25"}.items():
        lab.enter(name, text)
    state = "mixture=outlier&hide=bias2&hide=mise&hide=ise"
    expect(page).to_have_url(f"{service.url}/lab?h=3.25&n=31&seed=8&{state}")

    page.reload()
    lab.assert_shows(3.25, "outlier", 31, 8)
    expect(lines).to_have_class(["line variance"])
    lab.press("Reset")
    lab.assert_shows(chosen("silverman"))
    assert lab.slider_range() == [0.02, 2.5]
    expect(lines).to_have_count(4)

    page.goto(f"{service.url}/lab?h=-3&n=40&seed=x&mixture=<b>&constructor=1")
    lab.assert_shows(chosen("silverman", n=40), n=40)
    expect(page.locator(".note:not(:empty)")).to_have_count(3)


def test_a_late_answer_is_discarded(lab):
    held = []
    lab.page.route(re.compile(r"/v1/laboratory.*h=0\.9"), lambda route: held.append(route))
    lab.enter("h", "0.9")
    lab.enter("h", "0.1")
    lab.assert_shows(0.1)

    lab.page.evaluate("""() => {
        const read = Response.prototype.json;
        window.wasRead = new Promise((done) => {
            Response.prototype.json = function () { return read.call(this).finally(() => setTimeout(done)); };
        });
    }""")
    [late] = held
    late.continue_()
    lab.page.evaluate("wasRead")
    lab.assert_shows(0.1)


def test_an_error_that_is_not_finite_is_shown_as_such(lab):
    def spoil(route):
        frame = route.fetch().json()
        frame["errors"]["ise"] = frame["curves"]["ise"][50] = None
        route.fulfill(json=frame)

    lab.page.route(FRAMES, spoil)
    lab.enter("h", "0.3")
    expect(lab.page.locator("#ise")).to_have_text("not finite")
    expect(lab.page.locator("#errors .dot.ise")).to_have_count(0)
    assert lab.path("#errors .line.ise").count("M") == 2


def test_it_says_when_the_service_fails_and_recovers(lab, refusals):
    refusals.add(502)
    lab.page.route(FRAMES, lambda route: route.fulfill(status=502, body="<h1>Bad gateway</h1>"), times=1)
    lab.enter("h", "0.3")
    expect(lab.page.get_by_role("alert")).to_have_text(
        "The panels are out of date. The service answered 502."
    )
    lab.enter("h", "0.4")
    lab.assert_shows(0.4)
    expect(lab.page.get_by_role("alert")).to_have_count(0)


def test_the_api_documentation_renders_offline(lab):
    lab.page.get_by_role("link", name="API").click()
    lab.page.get_by_text("Estimate a known density from a small sample").click()
    expect(lab.page.get_by_text("The sample is the first n of the draws.")).to_be_visible()
