"""An accepted job ends in one result, whatever happens to Redis, to the API, or to all at once."""

import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from tests.end_to_end.tables import ENDLESS, cloud
from tests.end_to_end.work import QUICK, check_brief, check_quick, once, seconds, submit_brief, submit_endless
from tests.processes import eventually, frozen, living, send


@pytest.fixture
def service(own_service):
    return own_service


@contextmanager
def held_midway(service):
    """A job whose worker stands still in the middle of it, until the block ends."""
    while True:
        job = submit_brief(service.http)
        eventually(lambda: service.http.get(job["links"]["self"])["started_at"])  # noqa: B023
        with frozen(service.processes("worker")[1:]):
            if service.http.get(job["links"]["self"])["status"] == "running":
                yield job
                return


def succeeded(http):
    return http.metrics()["parzen_jobs_total", "density", "succeeded"]


def check_unavailable(http):
    """Each answer is a 503 after one timeout of two seconds at most, and the process stays healthy."""
    requests = [("POST", "/v1/jobs/histogram", {"x": [1, 2]}), ("GET", "/v1/jobs"), ("GET", "/readyz")]
    began = time.monotonic()
    with ThreadPoolExecutor() as pool:
        responses = list(pool.map(lambda request: http.request(*request), requests))
    assert time.monotonic() - began < 4
    assert [(response.status, response.headers["Retry-After"]) for response in responses] == [(503, "1")] * 3
    assert http.status("/healthz") == 200


def test_a_result_that_is_ready_while_redis_is_dead_is_committed_when_it_is_back(service, http):
    others = service.processes("api") + service.processes("worker")
    with held_midway(service) as job, frozen(service.family()[:1]):
        queued, before = submit_brief(http), succeeded(http)
        send(signal.SIGKILL, service.processes("redis"))
        send(signal.SIGCONT, service.processes("worker"))
        check_unavailable(http)
        eventually(lambda: service.processes("worker")[1].cpu_percent(0.3) < 10)
    eventually(lambda: http.status("/readyz") == 200)

    assert [check_brief(http, one)["attempts"] for one in (job, queued)] == [1, 1]
    assert succeeded(http) == before + 2
    assert living(others) == others


def test_a_long_job_is_not_started_again_though_redis_freezes_for_longer_than_a_lease(service, http):
    job = once(http, submit_endless(http), status="running")
    with frozen(service.processes("redis")):
        thaw = time.monotonic() + 9
        while time.monotonic() < thaw:
            check_unavailable(http)
    progress = once(http, job)["progress"]
    check_quick(http)
    with service.redis() as redis:
        reaped_at = redis.hget("parzen:counters", "reaped_at")
        eventually(lambda: redis.hget("parzen:counters", "reaped_at") != reaped_at)
    eventually(lambda: http.get(job["links"]["self"])["progress"] > progress)

    canceled = http.post(job["links"]["cancel"])
    assert (canceled["attempts"], canceled["started_at"]) == (1, job["started_at"])


@pytest.mark.parametrize("resource", ["jobs", "batches"])
def test_a_client_that_waits_for_accepted_work_hears_its_id_though_redis_goes_away(service, http, resource):
    request = ENDLESS | {"dataset": http.upload(cloud())["id"]}
    path, body = ("/v1/jobs/density", request)
    if resource == "batches":
        path, body = "/v1/batches", {"kind": "density", "request": request}
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(http.request, "POST", path, body, headers={"Prefer": "wait=60"})
        eventually(lambda: any(one["status"] == "running" for one in http.get(f"/v1/{resource}")[resource]))
        with frozen(service.processes("redis")):
            response = waiting.result()
    assert response.status == 202
    assert http.post(response.json()["links"]["cancel"])["status"] == "canceled"


def test_a_job_outlives_the_api_that_accepted_it(service, http):
    with held_midway(service) as job:
        api = service.processes("api")
        send(signal.SIGKILL, api)
        eventually(lambda: not living(api))
    eventually(lambda: http.status("/readyz") == 200)
    assert check_brief(http, job)["attempts"] == 1


def test_all_is_there_after_every_process_is_killed_at_once(service):
    http, key = service.http, {"Idempotency-Key": "before the cut"}
    dataset = http.upload(b"x\n1\n2\n4\n")
    done = http.ended(http.post("/v1/jobs/density", QUICK, headers=key))
    with held_midway(service) as running:
        before = succeeded(http)
        queued = submit_brief(http)
        service.kill_everything()
    leftover = service.data_dir / "parzen-uploads" / "half of a file"
    leftover.touch()
    with next(service.data_dir.glob("appendonlydir/*.incr.aof")).open("ab") as log:
        log.write(b"*3\r\n$3\r\nSET\r\n$20\r\nhalf of a")

    service.start()
    http, ready_at = service.http, time.time()
    running, queued = check_brief(http, running), check_brief(http, queued)
    assert (running["attempts"], queued["attempts"]) == (2, 1)
    assert seconds(running["started_at"]) - ready_at < 15
    assert succeeded(http) == before + 2
    assert http.ended(http.post("/v1/jobs/density", QUICK, headers=key)) == done
    assert http.get(dataset["links"]["self"]) == dataset
    assert not leftover.exists()
