import csv
import io
import os
import subprocess
from pathlib import Path

import numpy as np
import orjson
import pytest
from playwright.sync_api import expect

from kde_core import classify, estimate_density, histogram, regress, select_bandwidth
from service.readers import read_dataset
from service.routes.pages import SERVICE
from tests.end_to_end.work import submit_endless
from tests.processes import Http, Service
from tests.service.web.screen import as_shown, assert_fits_and_is_labelled, read_number, settled

EXAMPLES = SERVICE / "examples"
KEYS = {name: f"{name}-0123456789abcdef0123456789abcdef" for name in ("markup", "lists", "lab")}
MARKUP = """<img src=x onerror="alert('&amp;')">$(id)"""
TWO_GROUPS = np.random.default_rng(5).normal(np.repeat([10, 20], [300, 100])).round(3)


def as_csv(*rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode()


def example(name):
    return np.genfromtxt(EXAMPLES / name, delimiter=",", names=True, dtype=None, encoding="utf-8")


class Workbench:
    def __init__(self, page, url):
        self.page = page
        page.goto(url)

    def press(self, name, within=None):
        (within or self.page).get_by_role("button", name=name).click()

    def choose(self, name, content):
        self.page.get_by_label("Choose a file").set_input_files(
            {"name": name, "mimeType": "", "buffer": content}
        )

    def give_key(self, key):
        self.page.get_by_label("API key").fill(key)
        self.page.keyboard.press("Enter")

    def run(self, analysis):
        self.page.get_by_role("radio", name=analysis).check()
        self.page.click("#run")

    def expect_result(self, title):
        expect(self.page.locator("#result-title")).to_have_text(title)
        settled(self.page.locator("#result"))

    def numbers(self):
        names, values = (self.page.locator(f"#numbers {tag}").all_inner_texts() for tag in ("dt", "dd"))
        return {name.partition(",")[0]: value for name, value in zip(names, values, strict=True)}

    def table(self):
        cells = "(rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent))"
        return self.page.locator("#table tbody tr").evaluate_all(cells)

    def download(self, extension):
        with self.page.expect_download() as started:
            self.press(f"Download {extension}")
        return Path(started.value.path()).read_bytes()

    def assert_populations(self, x, to_file_units=float):
        """The table is that of the core's own answer for x, which has two populations."""
        expected = estimate_density(x, include=["peaks"])
        rows = self.table()
        threshold = rows[0][0].removeprefix("below ")
        assert read_number(threshold) == as_shown(to_file_units(expected.valleys[0].location))
        assert rows[1][0] == f"{threshold} and above"
        for row, peak, region in zip(rows, expected.peaks, expected.regions, strict=True):
            shown = [as_shown(to_file_units(peak.location)), region.count, round(100 * region.share, 1)]
            assert [*map(read_number, row[1:4])] == pytest.approx(shown)
        assert read_number(self.numbers()["Bandwidth"]) == as_shown(expected.bandwidth.item())
        return expected


@pytest.fixture
def bench(page, service):
    return Workbench(page, service.url)


@pytest.fixture(scope="module")
def guarded(browser, tmp_path_factory):
    """A service with a key for each test, so that each sees its own lists."""
    keys = ",".join(f"{name}:{secret}" for name, secret in KEYS.items())
    with Service(tmp_path_factory.mktemp("guarded"), "--workers=1", api_keys=keys) as running:
        yield running


def test_a_dropped_fcs_file_gives_populations_and_one_click_gates_on_them(bench):
    page, panel = bench.page, read_dataset(EXAMPLES / "panel.fcs", "panel.fcs")
    observed = np.column_stack([panel.values(column) for column in panel.columns[2:]]).astype(float)
    stains = observed @ np.linalg.inv(panel.describe()["spillover"]["matrix"])
    cd3, cd4, _ = np.arcsinh(stains.T / 150)

    dropped = page.evaluate_handle("""async () => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([await (await fetch("/examples/panel.fcs")).blob()], "well A1.fcs"));
        return transfer;
    }""")
    page.dispatch_event("h1", "drop", {"dataTransfer": dropped})
    bench.expect_result("2 populations in FITC-A (CD3)")
    parent = bench.assert_populations(cd3, lambda place: 150 * np.sinh(place))

    page.get_by_role("button", name="Gate on this").last.click()
    bench.expect_result("2 populations in PE-A (CD4)")
    bench.assert_populations(cd4[cd3 >= parent.valleys[0].location], lambda place: 150 * np.sinh(place))
    expect(page.locator("#result-source")).to_have_text("well A1.fcs · compensated · gated on FITC-A (CD3)")
    assert_fits_and_is_labelled(page)

    # Gates and thresholds are in the file's units, also on the column that is transformed.
    page.get_by_label("Compensate").uncheck()
    page.select_option("#x", "FITC-A")
    page.get_by_label("From", exact=True).fill("50")
    page.get_by_label("To", exact=True).fill("12000")
    page.get_by_text("More options").click()
    page.get_by_label("Own threshold").fill("8000")
    bench.run("Populations")
    bench.expect_result("2 populations in FITC-A (CD3)")
    counts, _ = np.histogram(observed[:, 0], [50, 8000, 12000])
    assert [(row[0], read_number(row[2])) for row in bench.table()] == [
        ("below 8,000", counts[0]),
        ("8,000 and above", counts[1]),
    ]

    bench.press("Remove")
    bench.run("Contours")
    bench.expect_result("Density of FITC-A (CD3) and APC-A (CD8)")
    assert bench.numbers()["Rows used"] == "10,000"


def test_each_analysis_shows_the_cores_numbers(bench):
    page, cells, doses = bench.page, example("t_cells.csv"), example("dose_response.csv")
    bench.press("Dose and response")
    bench.expect_result("viability against log_dose")
    fit = regress(doses["log_dose"], doses["viability"])
    assert read_number(bench.numbers()["Bandwidth"]) == as_shown(fit.bandwidth.item())

    page.get_by_role("button", name="T-cell types", exact=True).click()
    bench.expect_result("2 populations in cd4")
    bench.run("Classify")
    bench.expect_result("type by cd4 and cd8")
    votes = classify(np.column_stack([cells["cd4"], cells["cd8"]]), cells["type"])
    assert bench.numbers()["Neighbours"] == str(votes.k)
    assert bench.table() == [
        [name, f"{share:.1%}"] for name, share in zip(votes.classes, votes.recall, strict=True)
    ]

    bench.run("Bandwidth")
    bench.expect_result("Bandwidth for cd4")
    chosen = select_bandwidth(cells["cd4"], method="loo")
    assert read_number(bench.numbers()["Bandwidth"]) == as_shown(chosen.bandwidth.item())

    bench.press("Add a parent gate")
    page.locator(".gate select").select_option("type")
    page.get_by_label("Equals").fill("helper")
    bench.run("Histogram")
    bench.expect_result("Histogram of cd4")
    bars = histogram(cells["cd4"][cells["type"] == "helper"])
    assert (bench.numbers()["Rows used"], bench.numbers()["Bins"]) == (str(bars.n), str(len(bars.counts)))


def test_what_a_file_leaves_open_is_asked_for(bench, refusals):
    page = bench.page
    refusals.add(422)
    lines = [f"{day:02}/{month:02}/2024;{day + month},5" for month in (1, 2, 3) for day in range(1, 13)]
    bench.choose("growth.csv", "\n".join(["day;µg", *lines]).encode("cp1252"))
    expect(page.locator("#file-problem")).to_contain_text("not utf-8 text", ignore_case=True)
    expect(page.get_by_label("Encoding")).to_be_focused()
    expect(page.get_by_label("Date order")).to_be_hidden()
    page.keyboard.type("cp1252\n")

    expect(page.locator("#file-warnings")).to_contain_text("The column day was read as text")
    page.get_by_label("Date order").select_option(label="day first")
    bench.press("Read again")
    bench.expect_result("µg against day")

    bench.press("Add a parent gate")
    page.get_by_label("From", exact=True).fill("2024-02-03")
    bench.run("Histogram")
    bench.expect_result("Histogram of day")
    assert bench.numbers()["Rows used"] == "22"


def test_a_gate_keeps_exactly_the_rows_of_its_population(bench):
    page = bench.page
    wavelengths = np.repeat([500.01, 500.02, 500.03], [20, 30, 50])
    rows = zip(wavelengths, TWO_GROUPS, [*["1"] * 99, "1 or 2"], strict=False)
    bench.choose("lines.csv", as_csv(["nm", "signal", "doubtful"], *rows))
    settled(page.locator("#result"))
    page.get_by_text("More options").click()
    page.get_by_label("Own threshold").fill("500.02")
    bench.run("Populations")
    expect(page.locator("#table tbody th")).to_have_text(["below 500.02", "500.02 and above"])
    bench.press("Gate on this population: below")
    expect(page.locator("#result-title")).to_contain_text("in signal")
    assert bench.numbers()["Rows used"] == "20"
    expect(page.locator("#file-warnings")).to_contain_text("Row 101 has '1 or 2'")


def test_a_gate_builds_on_the_job_that_is_shown(bench):
    page = bench.page
    rows = [[value, place % 4, "AB"[place % 8 > 3]] for place, value in enumerate(TWO_GROUPS)]
    bench.choose("wells.csv", as_csv(["v", "w", "plate"], *rows))
    bench.expect_result("2 populations in v")
    for column, entry, value in [("w", "From", "1"), ("plate", "Equals", "A")]:
        bench.press("Add a parent gate")
        page.get_by_label("Keep only rows where").last.select_option(column)
        page.get_by_label(entry, exact=True).last.fill(value)
    bench.run("Populations")
    expect(page.locator("#result-source")).to_contain_text("gated on")
    settled(page.locator("#result"))
    for _ in range(2):
        page.get_by_role("button", name="Remove").first.click()

    page.get_by_role("button", name="Gate on this").last.click()
    expect(page.locator("#result-title")).to_contain_text("in w")
    assert bench.numbers()["Rows used"] == str(sum(v > 15 and w >= 1 and p == "A" for v, w, p in rows))


def test_times_of_day_can_be_gated(bench):
    rows = [[f"2024-03-31 {hour:02}:30", hour % 5] for hour in range(24)]
    bench.choose("day.csv", as_csv(["time", "v"], *rows))
    bench.expect_result("v against time")
    bench.press("Add a parent gate")
    limit = bench.page.get_by_label("To", exact=True)
    expect(limit).to_have_attribute("placeholder", "max. 2024-03-31 23:30:00")
    limit.fill("2024-03-31T09:30")
    bench.run("Histogram")
    bench.expect_result("Histogram of time")
    assert bench.numbers()["Rows used"] == "10"


def test_refusals_failures_and_warnings_are_shown(bench, refusals):
    page, problem = bench.page, bench.page.locator("#result-problem")
    refusals.add(422)
    bench.choose("flat.csv", as_csv(["flat", "well"], *[[3, "A1"]] * 9, ["", "A2"]))
    bench.expect_result("No result")
    expect(problem).to_contain_text("constant data has no spread")

    page.get_by_text("More options").click()
    bandwidth = page.get_by_role("spinbutton", name="Bandwidth")
    bandwidth.fill("-1")
    bandwidth.press("Enter")
    expect(bandwidth).to_have_attribute("aria-invalid", "true")
    expect(problem).to_contain_text("greater than 0")

    bandwidth.fill("1")
    bench.run("Populations")
    expect(page.locator("#warnings")).to_contain_text("missing")
    expect(problem).to_be_hidden()
    assert bench.numbers() == {"Rows used": "9", "With a missing cell": "1", "Bandwidth": "1"}


def test_a_file_full_of_markup_goes_from_upload_to_download_with_a_key(page, guarded, refusals):
    refusals.add(401)
    bench = Workbench(page, guarded.url)
    bench.give_key("not-the-key")
    expect(page.get_by_text("did not accept that key")).to_be_visible()
    bench.give_key(KEYS["markup"])
    bench.choose(f"{MARKUP}.csv", as_csv([MARKUP], *TWO_GROUPS[:, None]))
    bench.expect_result(f"2 populations in {MARKUP}")
    expected = bench.assert_populations(TWO_GROUPS)

    expect(page.locator("#file-name, #result-source, #datasets .title")).to_have_text([f"{MARKUP}.csv"] * 3)
    expect(page.locator("#x option")).to_have_text([MARKUP])
    expect(page.locator("main img")).to_have_count(1)
    expect(page.locator("#figure")).not_to_have_js_property("naturalWidth", 0)

    table = np.genfromtxt(io.BytesIO(bench.download("CSV")), delimiter=",", names=True)
    assert table["density"] == pytest.approx(expected.density)
    assert bench.download("PNG").startswith(b"\x89PNG")
    assert b"&lt;img src=x" in bench.download("SVG")

    page.get_by_text("The same job with curl").click()
    bench.press("Copy")
    expect(page.locator("#copied")).to_have_text("Copied.")
    command = page.evaluate("navigator.clipboard.readText()")
    assert KEYS["markup"] not in command
    environment = os.environ | {"PARZEN_API_KEY": KEYS["markup"], "no_proxy": "*"}
    answer = subprocess.run(["sh", "-c", command], env=environment, capture_output=True, check=True).stdout
    assert orjson.loads(answer)["result"]["density"] == pytest.approx(expected.density)


def test_recent_work_can_be_followed_canceled_and_deleted(page, guarded):
    http = Http(guarded.url, Authorization=f"Bearer {KEYS['lists']}")
    dataset = http.upload(as_csv(["v"], *TWO_GROUPS[:, None]), "wells.csv", "&tag=plate")
    plan = {"kind": "histogram", "request": {"x": "v"}, "tag": "plate"}
    http.ended(http.post("/v1/batches", plan))
    http.post("/v1/schedules", {"cron": "0 6 29 2 *", "batch": plan})
    http.run("mise", {"mixture": "claw", "n": 50})
    endless = submit_endless(http)

    bench = Workbench(page, guarded.url)
    page.on("dialog", lambda dialog: dialog.accept())
    bench.give_key(KEYS["lists"])
    jobs, batch, schedule = (page.locator(f"#{name} li") for name in ("jobs", "batches", "schedules"))
    bench.press("Show: Bandwidth")
    expect(page.locator("#result-title")).to_have_text("Running…")
    expect(page.get_by_label("Progress of the job")).not_to_have_js_property("value", 0)
    bench.press("Cancel", page.locator("#result"))
    bench.expect_result("Canceled")
    expect(jobs.first).to_contain_text("canceled")
    assert http.get(endless["links"]["self"])["status"] == "canceled"

    submit_endless(http)
    bench.press("Refresh")
    bench.press("Cancel: Bandwidth")
    expect(jobs.locator(".state")).to_have_text(["canceled", "canceled", "succeeded"])
    bench.press("Show: Mixture errors")
    bench.expect_result("Errors on a normal mixture")
    bench.press("Delete: Errors on a normal mixture")
    expect(page.locator("#result")).to_be_hidden()

    with page.expect_download() as started:
        bench.press("Summary", batch)
    assert "wells.csv" in Path(started.value.path()).read_text()
    bench.press("Delete", batch)
    expect(batch).to_have_count(0)
    for action, state in [("Pause", "paused"), ("Resume", "active")]:
        bench.press(action, schedule)
        expect(schedule).to_contain_text(state)
    bench.press("Run now")
    expect(batch).to_contain_text("1 succeeded")
    bench.press("Delete", schedule)
    expect(schedule).to_have_count(0)

    bench.press("Use: wells.csv")
    bench.expect_result("2 populations in v")
    bench.press("Delete: wells.csv")
    expect(page.locator("#analysis")).to_be_hidden()
    assert http.request("GET", dataset["links"]["self"]).status == 404
    assert [job["kind"] for job in http.get("/v1/jobs")["jobs"]] == ["density", "bandwidth", "bandwidth"]
    assert http.get("/v1/schedules")["schedules"] == []
    http.close()


def test_the_laboratory_asks_for_the_key_too(page, guarded):
    bench = Workbench(page, f"{guarded.url}/lab")
    expect(page.get_by_label("API key")).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.locator("#problem")).to_contain_text("needs an API key")
    bench.press("Change key")
    bench.give_key(KEYS["lab"])
    expect(page.locator("#errors .line")).to_have_count(4)
