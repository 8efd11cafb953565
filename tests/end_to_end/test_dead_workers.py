"""What becomes of a job when its worker is killed, frozen, stopped or short of memory."""

import resource
import signal
import sys
import time

import pytest

from tests.end_to_end.work import (
    QUICK,
    WAIT,
    check_brief,
    check_quick,
    once,
    seconds,
    stopped_at,
    submit_brief,
    submit_endless,
)
from tests.processes import eventually, frozen, living, send


@pytest.fixture
def service(own_service):
    return own_service


@pytest.fixture
def endless(http):
    job = once(http, submit_endless(http), status="running")
    yield job
    http.post(job["links"]["cancel"])


def test_a_dead_workers_job_runs_again_within_15_seconds_and_fails_after_three_tries(service, http, endless):
    def kill(processes):
        killed_at = time.time()
        send(signal.SIGKILL, processes)
        return killed_at

    killed_at = kill(service.processes("worker")[1:])
    assert seconds(once(http, endless, status="running", attempts=2)["started_at"]) - killed_at < 15

    worker, *pool = service.processes("worker")
    killed_at = kill([worker])
    assert seconds(once(http, endless, status="running", attempts=3)["started_at"]) - killed_at < 15
    assert not living(pool)

    with frozen(service.processes("worker")):
        job = http.ended(endless)
    assert (job["status"], job["attempts"]) == ("failed", 3)
    assert "three times, and each time its worker died or ran out of memory" in job["error"]["detail"]
    eventually(lambda: len(service.logged(job_id=job["id"], message="A job lost its worker.")) == 3)
    check_quick(http)


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux can cap a running process.")
def test_a_job_that_runs_out_of_memory_fails_after_three_tries(service, http):
    [process] = eventually(lambda: service.processes("worker")[1:])
    before = process.rlimit(resource.RLIMIT_AS)
    process.rlimit(resource.RLIMIT_AS, (process.memory_info().vms + 2**24, before[1]))
    request = {"x": [[0, 0, 0], [1, 2, 3]], "bandwidth": 1, "grid": {"points": 160}}
    job = http.ended(http.post("/v1/jobs/density", request))
    process.rlimit(resource.RLIMIT_AS, before)

    assert (job["status"], job["attempts"]) == ("failed", 3)
    assert "ran out of memory" in job["error"]["detail"]
    assert living([process])


def test_cancel_frees_the_core_within_a_second(service, http, endless):
    eventually(lambda: http.get(endless["links"]["self"])["progress"] > 0)
    canceled = http.post(endless["links"]["cancel"])

    assert canceled["status"] == "canceled"
    assert stopped_at(service, endless) - seconds(canceled["finished_at"]) < 1
    check_brief(http, submit_brief(http))
    assert http.request("GET", endless["links"]["result"]).status == 409


def test_cheap_jobs_do_not_wait_behind_a_long_one(http, endless):
    submit = [http.post("/v1/jobs/density", QUICK, headers=WAIT) for _ in range(10)]
    assert {job["status"] for job in submit} == {"succeeded"}
    assert http.get(endless["links"]["self"])["status"] == "running"


@pytest.mark.parametrize("whom", [slice(1), slice(None)], ids=["main process", "whole group"])
def test_sigterm_hands_the_job_back_without_counting_a_try(service, http, endless, whom):
    worker = service.processes("worker")
    with frozen(service.family()[:1]):  # So that no other worker starts yet.
        send(signal.SIGTERM, worker[whom])
        assert once(http, endless, status="queued")["attempts"] == 0
        eventually(lambda: not living(worker))
    assert once(http, endless, status="running")["attempts"] == 1
