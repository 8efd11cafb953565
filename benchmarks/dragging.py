"""How long the laboratory takes from a move of h to the painted frame, on a service of its own.

python -m benchmarks.dragging
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from playwright.sync_api import expect

from tests.browsers import NO_BROWSER, chromium, find_chromium
from tests.processes import Service

TARGET = 50  # Milliseconds.
MOVES = 80
DRAGS = {
    "Bimodal, n = 120": ("", np.linspace(0.03, 2.4, MOVES)),
    "Double claw, n = 200, h under 0.1": ("mixture=double_claw&n=200", np.linspace(0.02, 0.1, MOVES)),
}

# Each move waits for its own answer to be drawn, and then for the browser's next paint.
DRAG = """async (values) => {
    const [lab, slider] = [document.getElementById("lab"), document.getElementById("h-slider")];
    const times = [];
    for (const value of values) {
        const began = performance.now();
        slider.value = value;
        slider.dispatchEvent(new Event("input"));
        await new Promise((drawn) => {
            const observer = new MutationObserver(() => drawn(observer.disconnect()));
            observer.observe(lab, { attributeFilter: ["aria-busy"] });
        });
        await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
        times.push(performance.now() - began);
    }
    return times;
}"""


def main() -> None:
    path = find_chromium() or sys.exit(NO_BROWSER)
    with tempfile.TemporaryDirectory() as folder, Service(Path(folder)) as service, chromium(path) as browser:
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        print(f"{'Dragging h':36}{'median':>10}{'95%':>10}{'slowest':>10}   95% under {TARGET} ms")
        for title, (query, values) in DRAGS.items():
            page.goto(f"{service.url}/lab?{query}")
            expect(page.locator("#lab")).to_have_attribute("aria-busy", "false", timeout=60_000)
            times = np.quantile(page.evaluate(DRAG, values.tolist()), [0.5, 0.95, 1])
            figures = "".join(f"{time:7.1f} ms" for time in times)
            print(f"{title:36}{figures}   {'met' if times[1] < TARGET else 'NOT MET'}")


if __name__ == "__main__":
    main()
