"""Who may help with a split job."""

import numpy as np
import pytest

from tests.worker.store.test_jobs import claim, submit
from worker.store.records import new_id


@pytest.fixture
def leader(store):
    submit(store)
    leading = claim(store)
    assert store.jobs.take_part(leading, "step", 3).index == 0
    return leading


def test_only_an_idle_worker_helps(store, leader):
    assert store.jobs.claim("general", new_id(), alone=False) is None
    helper = claim(store)
    assert (helper.job.id, helper.leading) == (leader.job.id, False)
    assert store.jobs.take_part(helper, "step", 3).index == 1


def test_a_helper_that_gave_way_leaves_its_part_and_cannot_spoil_it(store, leader):
    helper = claim(store)
    store.jobs.take_part(helper, "step", 3)
    assert store.jobs.renew(helper, 0)
    submit(store)
    assert (store.jobs.renew(helper, 0), store.jobs.renew(leader, 0)) == (False, True)
    store.jobs.release(helper)
    store.jobs.put_part(leader, "step", 0, np.zeros(1))
    assert store.jobs.take_part(leader, "step", 3).index == 1
    store.jobs.put_part(leader, "step", 1, np.ones(1))
    store.jobs.put_part(helper, "step", 1, np.zeros(1))
    assert store.jobs.part(leader, "step", 1) == [1]


def test_the_parts_go_when_their_job_ends(store, leader):
    store.jobs.put_part(leader, "step", 0, np.zeros(1))
    store.jobs.commit(leader, {})
    assert store.redis.keys("parzen:part*") == []
    assert claim(store) is None
