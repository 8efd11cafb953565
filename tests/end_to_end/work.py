"""Jobs of known length and value, for tests of the queue."""

import io
from datetime import datetime

import numpy as np

from tests.processes import eventually

WAIT = {"Prefer": "wait=30"}
QUICK = {"x": [0.4, 0.6, 0.9, 3.1, 3.4], "bandwidth": 0.5, "at": [1.0]}


def gaussian_density(x, at, bandwidth):
    x, at = np.reshape(x, (len(x), -1)), np.reshape(at, (len(at), -1))
    squares = (((at[:, None] - x) / bandwidth) ** 2).sum(axis=2)
    return np.exp(-squares / 2).mean(axis=1) / (bandwidth * np.sqrt(2 * np.pi)) ** x.shape[1]


def cloud(rows):
    return np.random.default_rng(rows).normal(size=(rows, 8))


def npy(values):
    np.save(file := io.BytesIO(), values)
    return file.getvalue()


def submit_endless(http, **options):
    """A sweep of some minutes, to be canceled."""
    request = {"x": cloud(30_000).round(2), "kernel": "biweight", "candidates": np.linspace(5, 20, 1000)}
    return http.post("/v1/jobs/bandwidth", request, **options)


def submit_brief(http):
    """A job of a few tenths of a second, whose result `check_brief` knows."""
    return http.post("/v1/jobs/density", {"x": cloud(16_000), "bandwidth": 1, "at": "data"})


def check_brief(http, job):
    job = http.ended(job)
    assert job["status"] == "succeeded", job["error"]
    x = cloud(16_000)
    np.testing.assert_allclose(job["result"]["density"][::500], gaussian_density(x, x[::500], 1), rtol=1e-7)
    return job


def check_quick(http):
    found = http.run("density", QUICK)["density"]
    np.testing.assert_allclose(found, gaussian_density(QUICK["x"], QUICK["at"], QUICK["bandwidth"]))


def make_things(http):
    """The id of one new thing of each sort, by the name of its collection."""
    dataset = http.upload(b"x\n1\n2\n4\n", query="&tag=plate")["id"]
    plan = {"kind": "density", "request": {"x": "x"}, "datasets": [dataset]}
    return {
        "datasets": dataset,
        "jobs": http.post("/v1/jobs/density", QUICK, headers=WAIT)["id"],
        "batches": http.post("/v1/batches", plan, headers=WAIT)["id"],
        "schedules": http.post("/v1/schedules", {"cron": "0 0 1 1 *", "batch": plan})["id"],
    }


def once(http, job, **facts):
    """The job, once it has these facts."""

    def if_so():
        response = http.request("GET", job["links"]["self"])
        return response.status == 200 and facts.items() <= response.json().items() and response.json()

    return eventually(if_so)


def stopped_at(service, job):
    """When a job's worker left it: by itself, or by ending its process."""

    def lines():
        return [line for line in service.logged(job_id=job["id"]) if "stop" in line["message"]]

    return seconds(eventually(lines)[0]["time"])


def seconds(timestamp):
    return datetime.fromisoformat(timestamp).timestamp()
