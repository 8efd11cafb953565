"""Kill a service's processes at random while clients submit, then account for every job.

    python -m benchmarks.chaos [--jobs 2000] [--kills 50] [--seed 0]

The seed fixes the jobs, the victims and how many jobs come between kills. All stays on loopback.
"""

import argparse
import random
import signal
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import urllib3

from benchmarks.figures import Figures
from tests.end_to_end.work import gaussian_density
from tests.processes import Http, Service, eventually, living, send

CLIENTS = 4
PATIENCE = 180  # Seconds after which a job counts as lost.
MAIN, CHILDREN = slice(1), slice(1, None)
VICTIMS = {
    "pool process": ("worker", CHILDREN),
    "quick pool process": ("quick worker", CHILDREN),
    "worker": ("worker", MAIN),
    "quick worker": ("quick worker", MAIN),
    "API process": ("api", CHILDREN),
    "API": ("api", MAIN),
    "Redis": ("redis", MAIN),
    "everything": None,
}


def request_of(seed: int, number: int) -> dict:
    """Most jobs are cheap. Every tenth is long enough for a kill to find it running."""
    rng = np.random.default_rng([seed, number])
    if number % 10:
        return {"x": rng.normal(size=200), "at": rng.normal(size=20), "bandwidth": 0.3}
    return {"x": rng.normal(size=(12_000, 5)).round(3), "at": "data", "bandwidth": 1.0}


def is_right(request: dict, result: dict) -> bool:
    at = request["x"] if isinstance(request["at"], str) else request["at"]
    sampled = slice(None, None, len(at) // 20)
    exact = gaussian_density(request["x"], at[sampled], request["bandwidth"])
    found = np.array(result["density"])
    return len(found) == len(at) and np.abs(found[sampled] - exact).max() <= 1e-8 * found.max()


def submit(http: Http, seed: int, number: int) -> str:
    """As a careful client would: again and again under one key, until it is accepted."""
    request, key = request_of(seed, number), {"Idempotency-Key": str(number)}

    def accepted() -> str | None:
        with suppress(urllib3.exceptions.HTTPError):
            response = http.request("POST", "/v1/jobs/density", request, headers=key)
            assert response.status in (202, 503), response.data
            return response.json().get("id")

    return eventually(accepted, PATIENCE)


def can_take_a_kill(http: Http) -> bool:
    """A job killed three times fails, as it should. So a job's second start holds off the next kill."""
    with suppress(urllib3.exceptions.HTTPError):
        listing = http.request("GET", "/v1/jobs?limit=1000")
        if listing.status == http.status("/readyz") == 200:
            return all(job["attempts"] < 2 or job["finished_at"] for job in listing.json()["jobs"])
    return False


def kill(service: Service, victim: str, dice: random.Random) -> None:
    if VICTIMS[victim] is None:
        service.kill_everything()
        service.start()
        return
    role, which = VICTIMS[victim]
    candidates = eventually(lambda: living(service.processes(role)[which]))
    target = [candidates[int(dice.random() * len(candidates))]]
    send(signal.SIGKILL, target)
    eventually(lambda: not living(target))


def storm(service: Service, jobs: int, kills: int, seed: int) -> list[str]:
    """Submit the jobs in as many waves as there are kills, each kill in the middle of its wave."""
    dice = random.Random(seed)
    victims = dice.sample(list(islice(cycle(VICTIMS), kills)), kills)
    ids = []
    with closing(Http(service.url)) as http, ThreadPoolExecutor(CLIENTS) as clients:
        for victim, numbers in zip(victims, np.array_split(range(jobs), kills), strict=True):
            eventually(lambda: can_take_a_kill(http), PATIENCE)
            wave = [clients.submit(submit, http, seed, int(number)) for number in numbers]
            dice.choice(wave).result()
            kill(service, victim, dice)
            ids += [future.result() for future in wave]
    return ids


def follow(http: Http, identifier: str) -> dict:
    """The job, or a problem. The last victim's children may still be going down."""
    try:
        return http.request("GET", f"/v1/jobs/{identifier}", headers={"Prefer": "wait=5"}).json()
    except urllib3.exceptions.HTTPError:
        return {"status": 503}


def audit(service: Service, ids: list[str], seed: int, figures: Figures) -> None:
    with closing(Http(service.url)) as http:
        deadline = time.monotonic() + PATIENCE
        verdicts, repeats = Counter(), 0
        for number, identifier in enumerate(ids):
            while True:
                job = follow(http, identifier)
                if job["status"] not in ("queued", "running", 503) or time.monotonic() > deadline:
                    break
            if job["status"] != "succeeded":
                verdicts["lost or failed"] += 1
            elif not is_right(request_of(seed, number), job["result"]):
                verdicts["with a wrong value"] += 1
            repeats += job.get("attempts", 0) > 1
        # The store counts each commit in the step that makes it. A submit that made two jobs shows here too.
        commits = int(http.metrics()["parzen_jobs_total", "density", "succeeded"])
        verdicts["committed twice"] = commits - len(ids) + verdicts["lost or failed"]

    figures.show("Jobs that a kill interrupted", repeats)
    for verdict in ("lost or failed", "committed twice", "with a wrong value"):
        figures.judge(f"Jobs {verdict}", verdicts[verdict], "0", verdicts[verdict] == 0)


def run(folder: Path, jobs: int, kills: int, seed: int) -> Figures:
    figures, began = Figures(), time.monotonic()
    with Service(folder, "--workers=2") as service:
        ids = storm(service, jobs, kills, seed)
        figures.show("Jobs accepted", len(set(ids)))
        figures.show("Kills", kills)
        audit(service, ids, seed, figures)
    figures.show("Seconds", round(time.monotonic() - began))
    return figures


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for option, default in {"--jobs": 2000, "--kills": 50, "--seed": 0}.items():
        parser.add_argument(option, type=int, default=default)
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(bool(run(Path(scratch), **vars(parser.parse_args())).missed))
