"""Processes that race to fire a schedule."""

import pytest

from tests.worker.store.test_batches import upload
from tests.worker.store.test_jobs import PLAIN
from worker.batches import draft_batch
from worker.store.records import Upload


@pytest.fixture
def schedule(store):
    return store.schedules.add(PLAIN, cron="@daily", timezone="UTC", plan={}, only_new=True, due_at=1)


def fire(store, schedule):
    return store.schedules.fire(schedule, None, PLAIN, offered=0, run={"due_at": schedule.due_at}, due_at=2)


def test_of_two_that_saw_it_due_only_one_fires_it(store, schedule):
    assert fire(store, schedule) is not None
    assert fire(store, schedule) is None
    assert [run.due_at for run in store.schedules.runs(schedule)] == [1]


def test_a_pause_is_not_undone_by_one_that_saw_it_due_before(store, schedule):
    store.schedules.set_due(schedule, None)
    assert fire(store, schedule) is None
    assert store.schedules.due()[0] == []


def test_a_deleted_dataset_is_forgotten(store, schedule):
    uploads = [upload(store, 5) for _ in range(2)]
    draft = draft_batch(store, {"kind": "density", "request": {"x": "a"}}, uploads, "lab")
    store.schedules.fire(schedule, draft, PLAIN, offered=2, run={}, due_at=2)
    store.delete(Upload, uploads[0].id, "lab")
    assert store.schedules.analysed(schedule) == {uploads[1].id}
