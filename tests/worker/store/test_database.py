"""Parcels, and the checks of a Redis at start."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import pytest
import redis

from tests.processes import eventually
from tests.worker.store.test_jobs import submit
from worker.settings import SetupError
from worker.store import UNAVAILABLE
from worker.store.database import FORMAT_VERSION, key
from worker.store.parcels import CHUNK


@pytest.fixture
def configure(server):
    before = {}

    def change(name, value):
        before.update(server.client.config_get(name))
        server.client.config_set(name, value)

    yield change
    for name, value in before.items():
        server.client.config_set(name, value)


@pytest.mark.parametrize("size", [0, 1, CHUNK - 1, CHUNK, CHUNK + 1, 3 * CHUNK, 35 * CHUNK + 3])
def test_a_document_comes_back_exactly(store, size):
    rng = np.random.default_rng(size)
    document = {
        "bytes": rng.integers(256, size=size, dtype=np.uint8),
        "nested": [{"strided": rng.normal(size=(5, 6)).T[::2]}, np.array(["é", "CD4"]), np.array([True])],
        "special": np.array([np.nan, -np.inf, 5e-324]),
        "plain": [0.1 + 0.2, 2**53 + 1, None, [], {}, "\0"],
    }
    np.testing.assert_equal(store.jobs.request(submit(store, request=document)), document)


def test_a_parcel_whose_start_has_lapsed_is_not_accepted(store):
    store._run("stage", {"name": "slow"}, [("1", b"")])
    assert 0 < store.redis.ttl(key("staged", "slow")) <= 600
    job = {"id": "a", "owner": "lab", "reserved": 0}
    with pytest.raises(UNAVAILABLE):
        store._run(
            "submit", {"job": job, "limits": store.limits, "parcel": {"name": "slow", "staged": 2}}, []
        )
    assert store.redis.keys() == []


def test_a_redis_that_is_busy_with_a_long_script_counts_as_away(store, server, configure):
    def is_away():
        with suppress(redis.TimeoutError):  # That would count too, but is not the case in question.
            try:
                store.now()
            except redis.BusyLoadingError:
                return True

    configure("busy-reply-threshold", 1)
    with ThreadPoolExecutor() as pool:
        pool.submit(server.client.eval, "while true do end", 0)
        try:
            eventually(is_away)
        finally:
            server.client.script_kill()


def test_an_empty_store_takes_this_format_and_another_is_refused(store):
    store.check()
    assert store.redis.incr(key("format")) == FORMAT_VERSION + 1
    with pytest.raises(SetupError, match=f"has format {FORMAT_VERSION + 1}, and this Parzen reads"):
        store.check()


@pytest.mark.parametrize(
    ("changes", "cure"),
    [
        ({"maxmemory": 10**9, "maxmemory-policy": "allkeys-lru"}, "noeviction"),
        ({"appendonly": "no"}, "appendonly"),
        ({"appendfsync": "everysec"}, "appendfsync always"),
    ],
)
def test_a_redis_that_could_lose_jobs_is_refused(store, configure, changes, cure):
    for name, value in changes.items():
        configure(name, value)
    with pytest.raises(SetupError, match=cure):
        store.check()


def test_a_wrong_password_is_named_and_not_waited_out(open_store, server, configure):
    configure("requirepass", "right")
    for password in ("", ":wrong@"):
        with pytest.raises(SetupError, match="password"):
            open_store(redis_url=server.url.replace("//", f"//{password}", 1)).check()


def test_services_in_two_databases_of_one_redis_do_not_meet(open_store, server):
    first, second = open_store(), open_store(redis_url=f"{server.url}?db=1")
    submit(first)
    with first.redis.pubsub() as worker:
        worker.subscribe(first.channel("workers:general"))
        eventually(lambda: first.statistics()["workers"]["general"])
        assert (second.statistics()["workers"]["general"], second.statistics()["waiting"]["long"]) == (0, 0)
