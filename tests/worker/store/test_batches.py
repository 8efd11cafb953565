"""What a batch takes of the store: space, and Redis's time."""

from functools import partial

import numpy as np
import pytest

from tests.worker.store.test_jobs import PLAIN, lapse_leases, refusal
from worker.batch_reports import figure, result_csv
from worker.batches import draft_batch
from worker.broker import Broker
from worker.datasets import Column, Dataset
from worker.runner import Runner
from worker.slots import Slots
from worker.store.database import key
from worker.store.datasets import array_cache
from worker.store.records import Batch, Order


def upload(store, rows, groups=1):
    arrays = {"0": np.arange(float(rows)), "1": np.arange(float(rows)) % groups}
    return store.datasets.add(
        Dataset("plate", "hash", rows, (Column("a"), Column("g")), arrays), {}, [], PLAIN
    )


def submit(store, uploads, request=(), order=PLAIN, kind="density", **plan):
    plan |= {"kind": kind, "request": {"x": "a", **dict(request)}}
    return store.batches.submit(draft_batch(store, plan, uploads, order.owner), order)[0]


def reserved(store):
    return int(store.redis.hget(key("counters"), "reserved"))


@pytest.mark.parametrize("split", [{}, {"split_by": "g"}])
@pytest.mark.parametrize("shared", [[], ["bandwidth"]])
def test_space_is_kept_for_each_row_once(store, split, shared):
    uploads = [upload(store, 5), upload(store, 38_400, groups=384)]
    batch = submit(store, uploads, {"at": "data"}, shared=shared, **split)
    assert reserved(store) == 16 * 38_405  # A point and its density.
    store.batches.cancel(batch.id, "lab")
    assert reserved(store) == 0


def test_each_group_has_room_for_its_own_grid(store):
    submit(store, [upload(store, 100, groups=4)], {"grid": {"points": 1000}}, split_by="g")
    assert reserved(store) == 4 * 8000


def test_5000_default_histograms_fit_a_small_store(open_store):
    store = open_store(max_store_bytes=100_000_000)
    batch = submit(store, [upload(store, 50_000, groups=5000)], kind="histogram", split_by="g")
    assert batch.counts["queued"] == 5000


@pytest.mark.parametrize("request_id", ["run-42", None])
def test_items_carry_the_id_of_their_request(store, request_id):
    batch = submit(store, [upload(store, 5)], order=Order("lab", request_id=request_id))
    assert [job.request_id for job in store.batches.items(batch.id)] == [request_id]


def test_the_reaper_counts_items_and_leaves_the_rest_for_its_next_round(store):
    uploads = [upload(store, 600, groups=600)]
    for _ in range(3):
        batch = submit(store, uploads, split_by="g")
        store.batches.cancel(batch.id, "lab")
        store.redis.zadd(key("expiry"), {f"batch:{batch.id}": 0})
    for left in (600, 0):
        lapse_leases(store)
        assert len(store.redis.keys(key("job", "*"))) == left


def test_deleting_a_batch_reads_each_record_once_and_writes_none(store):
    batch = submit(store, [upload(store, 100, groups=100)], split_by="g")
    store.redis.config_resetstat()
    store.delete(Batch, batch.id, "lab")
    commands = store.redis.info("commandstats")
    assert commands["cmdstat_get"]["calls"] == 102  # With the batch and the dataset.
    assert "cmdstat_set" not in commands
    assert store.statistics()["metrics"]["ended", "density", "canceled"] == 100


@pytest.fixture
def runner(store):
    return Runner(store, Broker(store.settings), Slots(1, 1), array_cache(10**6))


def test_what_items_have_in_common_is_fetched_once(store, runner):
    batch = submit(store, [upload(store, 200, groups=20)], split_by="g", shared=["grid"])
    store.redis.config_resetstat()
    runner.drain("general")
    assert [job.summary["n"] for job in store.batches.items(batch.id)] == [10] * 20
    assert store.redis.info("commandstats")["cmdstat_hmget"]["calls"] == 4  # Terms, survey and two columns.


@pytest.mark.parametrize("report", [result_csv, partial(figure, extension="svg")])
def test_a_report_of_too_many_numbers_is_refused(open_store, store, runner, report):
    batch = submit(store, [upload(store, 20, groups=2)], {"grid": {"points": 100}}, split_by="g")
    runner.drain("general")
    jobs = store.batches.items(batch.id)
    assert report(open_store(max_result_values=400), jobs)
    assert refusal(report, open_store(max_result_values=399), jobs) == 422
