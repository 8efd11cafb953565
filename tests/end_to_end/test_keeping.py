"""Data stays until it is deleted or was told to expire, and a full store refuses only what is new."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tests.end_to_end.work import (
    QUICK,
    check_brief,
    check_quick,
    gaussian_density,
    npy,
    seconds,
    submit_brief,
)
from tests.processes import eventually

MIB = 2**20
DENSITY = "/v1/jobs/density"


@pytest.fixture
def service(own_service):
    return own_service


def used_bytes(service):
    """Of the keys alone. The store's own figure includes megabytes of buffers, which come and go."""
    with service.redis() as redis:
        return sum(redis.memory_usage(key, samples=0) or 0 for key in redis.scan_iter())


def test_a_full_store_refuses_new_data_while_jobs_commit_and_reads_and_deletes_work(service, http):
    block, datasets = npy(np.arange(MIB / 2)), []
    with service.redis() as redis:
        redis.config_set("maxmemory", 48 * MIB)
        with service.workers_frozen():
            accepted = submit_brief(http)
            while (response := http.request("POST", "/v1/datasets?name=a.npy", body=block)).status == 201:
                datasets.append(response.json())
            assert response.status == 507
            assert "Free space with DELETE" in response.json()["detail"]
            redis.config_set("maxmemory", 16 * MIB)  # Now even Redis's own limit is passed.
            assert http.request("POST", DENSITY, QUICK).status == 507

        check_brief(http, accepted)
        assert http.get("/v1/datasets")["datasets"] == datasets[::-1]
        for dataset in datasets:
            http.call("DELETE", dataset["links"]["self"])
        check_quick(http)
        assert redis.info("stats")["evicted_keys"] == 0
        redis.config_set("maxmemory", 0)


def test_deleting_a_dataset_breaks_no_accepted_job_and_frees_its_memory_afterwards(service, http):
    x, before = np.random.default_rng(0).normal(size=2 * MIB), used_bytes(service)
    dataset = http.upload(npy(x), "x.npy")
    request = QUICK | {"dataset": dataset["id"], "x": dataset["columns"][0]["name"]}
    with service.workers_frozen():
        job = http.post(DENSITY, request)
        http.call("DELETE", dataset["links"]["self"])
        assert http.status(dataset["links"]["self"]) == 404
        assert http.request("POST", DENSITY, request).status == 422
        assert used_bytes(service) > before + x.nbytes / 2

    np.testing.assert_allclose(http.ended(job)["result"]["density"], gaussian_density(x, [1.0], 0.5))
    assert http.status(job["links"]["png"]) == 200
    eventually(lambda: used_bytes(service) < before + x.nbytes / 2)


def test_deleting_a_job_frees_its_result(service, http):
    before = used_bytes(service)
    job = http.post(DENSITY, {"x": [1, 2], "bandwidth": 1, "grid": {"points": MIB}})
    eventually(lambda: http.get(job["links"]["self"])["status"] == "succeeded")
    assert used_bytes(service) > before + 8 * MIB
    assert http.metrics()["parzen_store_used_bytes",] > 16 * MIB
    http.call("DELETE", job["links"]["self"])
    eventually(lambda: used_bytes(service) < before + 8 * MIB)


def test_only_what_was_told_to_expire_does(http):
    kept = http.ended(http.post(DENSITY, QUICK))
    job = http.ended(http.post(DENSITY, QUICK | {"expires_in": 2}))
    dataset = http.upload(b"x\n1\n", query="&expires_in=2")

    assert kept["expires_at"] is None
    assert seconds(job["expires_at"]) - seconds(job["finished_at"]) == pytest.approx(2)
    assert seconds(dataset["expires_at"]) - seconds(dataset["created_at"]) == pytest.approx(2)
    eventually(lambda: {http.status(one["links"]["self"]) for one in (job, dataset)} == {404})
    assert http.ended(kept) == kept


def test_submits_that_race_with_one_idempotency_key_make_one_job(http):
    def submit(key, request=QUICK):
        return http.request("POST", DENSITY, request, headers={"Idempotency-Key": key})

    before = len(http.get("/v1/jobs?limit=1000")["jobs"])
    keys = [f"key {number}" for number in range(10) for _ in range(16)]
    with ThreadPoolExecutor(16) as pool:
        made = {
            (key, response.json()["id"]) for key, response in zip(keys, pool.map(submit, keys), strict=True)
        }

    assert len(made) == len(http.get("/v1/jobs?limit=1000")["jobs"]) - before == 10
    assert submit(keys[0], QUICK | {"bandwidth": 2}).status == 422
