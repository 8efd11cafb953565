"""Who may read a dataset, how long it stays, and how it is found."""

from service.app import create_app
from tests.worker.store.test_column_cache import add
from tests.worker.store.test_jobs import refusal, submit
from worker.store.database import key
from worker.store.records import Order, Upload


def test_a_job_is_refused_a_dataset_that_is_anothers_or_deleted(store):
    dataset = add(store)
    assert refusal(submit, store, Order("lims"), datasets=[dataset]) == 404
    submit(store, datasets=[dataset])
    store.delete(Upload, dataset, "lab")
    assert refusal(submit, store, datasets=[dataset]) == 404


def test_a_deleted_dataset_stays_until_the_last_of_its_jobs_ends(store):
    dataset, kept = add(store), []
    jobs = [submit(store, datasets=[dataset]) for _ in range(3)]
    store.delete(Upload, dataset, "lab")
    for job in jobs:
        store.jobs.cancel(job.id, "lab")
        kept.append(store.redis.exists(key("arrays", dataset)))
    assert kept == [1, 1, 0]


def test_new_tags_take_the_place_of_the_old_and_leave_no_trace(store):
    upload = store.get(Upload, add(store), "lab")
    for tag in ("old", "new"):
        store.datasets.tag(upload, [tag])
    assert [len(list(store.datasets.search("lab", tag=tag))) for tag in ("old", "new")] == [0, 1]
    store.delete(Upload, upload.id, "lab")
    assert store.redis.keys(key("index", "*")) == []


def test_a_list_leaves_out_a_dataset_that_vanishes_meanwhile(store):
    kept, vanishing = add(store, owner="local"), add(store, owner="local")
    store.redis.delete(key("arrays", vanishing))  # As if deleted between the two reads.
    answer = create_app(store.settings).test_client().get("/v1/datasets")
    assert [dataset["id"] for dataset in answer.json["datasets"]] == [kept]
