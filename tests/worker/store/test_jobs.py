"""A job's record under races and failures, on a real Redis. Time is moved by editing the store."""

import numpy as np
import pytest

from kde_core.work import Cost
from worker.allowance import Allowance
from worker.problems import ProblemError
from worker.store.database import key
from worker.store.jobs import WORKER_LOST
from worker.store.parcels import CHUNK
from worker.store.records import Idempotency, Job, Order, new_id

PLAIN = Order("lab")


def submit(store, order=PLAIN, *, seconds=1.0, values=1, request=None, datasets=()):
    allowance = Allowance.of(store.settings)
    return store.jobs.submit(
        "density", request or {}, order, datasets=datasets, allowance=allowance, cost=Cost(seconds, values)
    )[0]


def claim(store, queue="general"):
    return store.jobs.claim(queue, new_id())


def now(store, job):
    return store.get(Job, job.id, job.owner)


def lapse_leases(store, *, last_round_ago=1000):
    """The jobs that the reaper takes back when every lease has run out."""
    for name in store.redis.zrange(key("leases"), 0, -1):
        store.redis.zadd(key("leases"), {name: 0})
    store.redis.hset(key("counters"), "reaped_at", store.now() - last_round_ago)
    return store.jobs.reap()[0]


def refusal(call, *arguments, **options):
    with pytest.raises(ProblemError) as caught:
        call(*arguments, **options)
    return caught.value.status


def test_jobs_go_in_order_and_the_quick_queue_takes_only_cheap_ones(store):
    long, cheap, later = (submit(store, seconds=seconds) for seconds in (9, 0.001, 0.001))
    assert claim(store, "quick").job.id == cheap.id
    assert [claim(store).job.id for _ in range(2)] == [long.id, later.id]
    assert claim(store) is None


def test_a_claim_that_is_repeated_gets_the_same_job_and_counts_once(store):
    first, second = submit(store), submit(store)
    claims = [store.jobs.claim("general", "token") for _ in range(2)]
    assert claims[0] == claims[1]
    assert (now(store, first).attempts, now(store, second).status) == (1, "queued")


def test_only_the_latest_claim_can_commit_and_only_once(store):
    job, stale = submit(store), claim(store)
    assert lapse_leases(store) == [job.id]
    fresh = claim(store)

    assert not store.jobs.renew(stale, 0.5)
    assert not store.jobs.commit(stale, {"by": "stale"})
    assert store.jobs.fail(stale, WORKER_LOST) is None
    store.jobs.release(stale)
    assert store.jobs.commit(fresh, {"by": "fresh"})
    assert not store.jobs.commit(fresh, {"by": "a repeat"})

    assert store.jobs.outcome(job.id) == {"by": "fresh"}
    assert (now(store, job).status, now(store, job).attempts) == ("succeeded", 2)
    assert store.statistics()["metrics"]["ended", "density", "succeeded"] == 1


def test_the_third_lost_attempt_fails_the_job_but_handing_back_costs_none(store):
    job, statuses = submit(store), []
    for _ in range(3):
        store.jobs.release(claim(store))
        claim(store)
        lapse_leases(store)
        statuses.append(now(store, job).status)
    assert statuses == ["queued", "queued", "failed"]
    assert now(store, job).error == WORKER_LOST.document()


@pytest.mark.parametrize("last_round_ago", [60_000, -60_000], ids=["outage", "clock set back"])
def test_leases_are_extended_after_redis_was_away(store, last_round_ago):
    submit(store)
    held = claim(store)
    assert lapse_leases(store, last_round_ago=last_round_ago) == []
    assert store.jobs.renew(held, 0.5)


def test_the_reaper_makes_up_for_a_lost_message_and_no_more(store):
    submit(store)
    store.redis.lpush(key("queue", "quick"), "a message for another queue")
    assert store.jobs.reap()[1] == {"general": 1, "quick": 0}
    store.redis.lpush(key("queue", "general"), "a message")
    store.redis.hdel(key("counters"), "reaped_at")
    assert store.jobs.reap()[1] == {"general": 0, "quick": 0}


def test_cancel_ends_the_lease_and_leaves_an_ended_job_alone(store):
    running, done, waiting = submit(store), submit(store), submit(store)
    held = claim(store)
    store.jobs.commit(claim(store), {})
    statuses = [store.jobs.cancel(job.id, "lab").status for job in (running, done, waiting)]

    assert statuses == ["canceled", "succeeded", "canceled"]
    assert not store.jobs.renew(held, 0.5)
    assert not store.jobs.commit(held, {})
    assert claim(store) is None


def test_progress_never_goes_back(store):
    job, held = submit(store), claim(store)
    for progress in (0.6, 0.2):
        store.jobs.renew(held, progress)
    assert now(store, job).progress == 0.6


def test_an_idempotency_key_is_honoured_even_when_the_queue_is_full(open_store):
    store, order = open_store(max_queue=1), Order("lab", Idempotency("key", "body"))
    job = submit(store, order)
    assert submit(store, order).id == job.id
    assert refusal(submit, store, Order("lab", Idempotency("key", "another body"))) == 422
    assert refusal(submit, store) == 429

    store.delete(Job, job.id, "lab")
    assert submit(store, order).id != job.id


def test_space_is_kept_for_the_results_of_accepted_jobs(open_store):
    store = open_store(max_store_bytes=100_000_000)
    job = submit(store, values=8_000_000)
    assert refusal(submit, store, values=8_000_000) == 507
    store.jobs.cancel(job.id, "lab")
    submit(store, values=8_000_000)


def test_a_refused_or_deleted_job_leaves_nothing_behind(open_store):
    store, large = open_store(max_queue=3), {"x": np.zeros(4 * CHUNK)}
    jobs = [
        submit(store, Order("lab", Idempotency(name, ""), expires_in=99), request=large) for name in "abc"
    ]
    assert refusal(submit, store, request=large) == 429
    store.jobs.commit(claim(store), large)
    held = claim(store)
    for job in jobs:
        store.delete(Job, job.id, "lab")
    assert not store.jobs.commit(held, large)

    assert set(store.redis.keys()) == {b"parzen:counters", b"parzen:metrics"}
    assert store.redis.hmget(key("counters"), "unfinished", "reserved") == [b"0", b"0"]


def test_the_operators_expiry_applies_unless_the_request_names_its_own(open_store):
    store = open_store(expires_in=100)
    jobs = [store.jobs.cancel(submit(store, Order("lab", expires_in=own)).id, "lab") for own in (None, 7)]
    assert [job.expires_at - job.finished_at for job in jobs] == [100_000, 7_000]


def test_a_list_runs_newest_first_through_every_page_and_holds_one_owners_jobs(store):
    ids = [submit(store).id for _ in range(205)]
    submit(store, Order("lims"))
    assert [job.id for job in store.newest_first(Job, "lab")] == ids[::-1]


def test_only_its_owner_can_cancel_or_delete_a_job(store):
    job = submit(store)
    assert refusal(store.jobs.cancel, job.id, "lims") == refusal(store.delete, Job, job.id, "lims") == 404
    assert now(store, job).status == "queued"


def test_a_large_request_and_result_do_not_lapse_as_their_staging_would(store):
    large = {"x": np.zeros(4 * CHUNK)}
    job = submit(store, request=large)
    assert store.redis.ttl(key("request", job.id)) == -1
    store.jobs.commit(claim(store), large)
    assert store.redis.ttl(key("outcome", job.id)) == -1


def test_a_lingering_worker_is_called_once_by_the_bell_and_then_by_celery_again(store):
    def calls(seconds):
        terms = {"datasets": (), "allowance": Allowance.of(store.settings), "cost": Cost(seconds, 1)}
        return store.jobs.submit("density", {}, PLAIN, **terms)[1]

    assert store.call("linger", milliseconds=60_000)
    assert not store.call("linger", milliseconds=60_000)
    assert calls(9)["general"] == 1
    assert not calls(0.001)
    assert store.redis.llen(key("bell")) == 1
    assert not store.call("linger", milliseconds=60_000), "A job is waiting."
    assert calls(0.001)["quick"] == 1


def test_lingering_writes_nothing_to_disk(store):
    before = store.redis.info("persistence")["aof_current_size"]
    assert store.call("linger", milliseconds=60_000)
    assert store.redis.info("persistence")["aof_current_size"] == before
