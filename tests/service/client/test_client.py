import subprocess
import sys
from typing import get_type_hints

import numpy as np
import orjson
import pytest

from kde_core import estimate_density
from service.client import Batch, Client, Dataset, Item, Job, ParzenError, UnreachableError
from tests.end_to_end.tables import ENDLESS, as_csv, cloud, well
from tests.processes import free_port
from tests.proxy import LossyProxy, Proxy
from worker.exports import to_json

RNG = np.random.default_rng(0)
TWO_HUMPS, PLANE = well(0)["a"], RNG.normal(size=(300, 2))


@pytest.fixture
def client(service):
    with Client(service.url) as connected:
        yield connected


@pytest.fixture
def content(request):
    """A file that no other test has uploaded."""
    return as_csv(a=TWO_HUMPS, note=[request.node.name] * len(TWO_HUMPS))


@pytest.mark.parametrize(
    ("kind", "request_"),
    [
        ("density", {"x": TWO_HUMPS, "include": ["peaks", "band", "cdf"], "quantiles": np.array([0.5])}),
        ("density", {"x": PLANE[:, 0], "include": ["peaks"], "at": np.float32([0, 1]), "weights": None}),
        ("density", {"x": np.asfortranarray(PLANE), "include": ["contours"], "bandwidth": np.eye(2) / 4}),
        ("bandwidth", {"x": TWO_HUMPS, "method": "loo", "candidates": np.geomspace(0.1, 1, 5)}),
        ("knn", {"x": PLANE, "labels": np.where(PLANE[:, 0] > 0, "up", "down"), "at": PLANE[:3]}),
        ("regression", {"x": np.arange(300), "y": PLANE[:, 1], "include": ["band", "slope"]}),
        ("histogram", {"x": [1, 2, 4], "bins": np.int64(2)}),
        ("mise", {"mixture": "bimodal", "n": 50}),
    ],
)
def test_a_result_is_its_json_with_arrays(client, kind, request_):
    job = client.wait(client.submit(kind, **request_))
    assert "result" not in job
    assert orjson.loads(to_json(client.result(job))) == orjson.loads(client.download(job, "result"))


def test_arrays_go_and_come_without_loss(client):
    result = client.run("density", x=PLANE, at=PLANE[::-7], bandwidth=0.3)
    np.testing.assert_array_equal(result["at"], PLANE[::-7], strict=True)
    np.testing.assert_allclose(
        result["density"], estimate_density(PLANE, at=PLANE[::-7], bandwidth=0.3).density
    )


@pytest.mark.parametrize(
    ("x", "cause"), [(np.ma.masked_equal([1, 2, 9], 9), "Row 2 holds NaN"), (np.ones(3), "constant")]
)
def test_a_refusal_and_a_failure_are_raised_alike(client, x, cause):
    with pytest.raises(ParzenError, match=cause) as raised:
        client.run("density", x=x)
    assert raised.value.status == 422


def test_the_types_name_only_fields_that_the_service_sends(client, content):
    dataset = client.upload(content)
    batch = client.wait(client.submit_batch("density", {"x": "a"}, datasets=[dataset["id"]], split_by="note"))
    [item] = batch["jobs"]
    for kind, record in [(Dataset, dataset), (Batch, batch), (Item, item), (Job, client.job(item["id"]))]:
        assert get_type_hints(kind).keys() <= record.keys()
    assert client.result(item["id"])["n"] == 500


def test_a_file_is_sent_again_only_if_its_terms_differ(client, content):
    first = client.upload(content, "a.csv", tags=["one"], missing=["-"], header_row=1)
    again = client.upload(content, "a.csv", tags=["two", "one"], missing="-", header_row="1")
    assert (again["id"], again["tags"]) == (first["id"], ["one", "two"])
    others = [
        client.upload(content, "b.csv", missing=["-"], header_row=1),
        client.upload(content, "a.csv", missing=["-"], header_row=1, expires_in=600),
        client.upload(content, "a.csv", expires_in=600),
        client.upload(content, "a.csv"),
    ]
    assert len({dataset["id"] for dataset in [first, *others]}) == 5
    assert [dataset["expires_at"] is None for dataset in others] == [True, False, False, True]


def test_a_wait_may_time_out_and_the_job_be_canceled(client):
    job = client.submit("density", dataset=client.upload(cloud())["id"], **ENDLESS)
    with pytest.raises(TimeoutError):
        client.wait(job, timeout=0.05)
    assert client.cancel(job)["status"] == client.wait(job)["status"] == "canceled"
    with pytest.raises(ParzenError, match="canceled"):
        client.result(job["id"])


def test_a_list_goes_on_over_pages(client):
    names = [client.upload(b"a\n1\n", f"{number}.csv", tags=["pages"])["name"] for number in range(101)]
    assert [dataset["name"] for dataset in client.datasets(tag="pages")] == names[::-1]


def test_lost_answers_duplicate_nothing(client, http, content):
    with LossyProxy(http) as proxy, Client(proxy.url) as lossy:
        dataset = lossy.upload(content)
        job = lossy.wait(lossy.submit("histogram", dataset=dataset["id"], x="a"))
        batch = lossy.wait(lossy.submit_batch("histogram", {"x": "a"}, datasets=[dataset["id"]]))
        assert lossy.result(job)["counts"].sum() == 500
        assert list(client.datasets(sha256=dataset["sha256"])) == [dataset]
        for made, listed in ((job, client.jobs()), (batch, client.batches())):
            assert [one["id"] for one in listed if one["created_at"] >= dataset["created_at"]] == [made["id"]]
        lossy.delete(job)
    assert http.status(job["links"]["self"]) == 404
    assert [method for method, _ in proxy.lost if method != "GET"] == ["POST", "POST", "POST", "DELETE"]


def test_no_request_is_wasted(client, http, content):
    batch = client.wait(client.submit_batch("histogram", {"x": "a"}, datasets=[client.upload(content)["id"]]))
    with Proxy(http) as proxy, Client(proxy.url) as watched:
        assert watched.run("histogram", x=[1, 2], bins=1)["counts"] == [2]
        assert watched.wait(batch) == batch
    assert [method for method, _ in proxy.seen] == ["POST", "GET"]


def test_a_key_of_ones_own_finds_the_job_again(client):
    first, second = (client.submit("histogram", x=[1, 2], idempotency_key="monday") for _ in range(2))
    assert first["id"] == second["id"]


def test_patience_comes_to_an_end(monkeypatch):
    monkeypatch.setenv("PARZEN_URL", url := f"http://127.0.0.1:{free_port()}")
    with Client(patience=0.1) as client, pytest.raises(UnreachableError, match=url):
        client.job("any")


def test_it_imports_none_of_the_service():
    script = "import sys, service.client; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {"flask", "numba", "worker", "kde_core", "redis"}.isdisjoint(loaded)
