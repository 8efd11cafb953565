"""A job's life, as a client sees it, on a real service."""

import base64
import csv
import io
from importlib.resources import files

import numpy as np
import orjson
import pytest

import kde_core
from service.schemas.kinds import load_schemas
from tests.processes import eventually
from worker.kinds import KIND_NAMES

WAIT = {"Prefer": "wait=60"}
SMALL = {"x": [0, 1, 3], "bandwidth": 1, "at": [1]}
RNG = np.random.default_rng(7)
# Hours of work, so that it is still running whenever a test looks.
ENDLESS = {"x": RNG.normal(size=(150_000, 8)), "method": "loo", "candidates": np.geomspace(0.5, 2, 200)}


def problem(response, status):
    assert (response.status, response.headers["Content-Type"]) == (status, "application/problem+json")
    assert response.json()["status"] == status
    return response.json()


@pytest.fixture
def endless(http):
    job = http.post("/v1/jobs/bandwidth", ENDLESS)
    yield job
    http.request("DELETE", job["links"]["self"])


def test_a_job_is_accepted_at_once_and_its_result_stays(http):
    response = http.request("POST", "/v1/jobs/density", SMALL)
    job = response.json()
    assert (response.status, response.headers["Location"]) == (202, f"/v1/jobs/{job['id']}")
    assert (job["status"], job["attempts"], job["started_at"], job["error"]) == ("queued", 0, None, None)

    ended = http.ended(job)
    assert (ended["status"], ended["progress"], ended["attempts"], ended["expires_at"]) == (
        "succeeded",
        1,
        1,
        None,
    )
    assert ended["created_at"] <= ended["started_at"] <= ended["finished_at"]
    assert http.get(job["links"]["result"]) == ended["result"]
    assert ended["result"]["density"] == pytest.approx([0.23163465714458808], rel=1e-12)
    assert "result" not in http.get(job["links"]["self"])


def test_a_client_that_waits_gets_the_result_in_one_request(http):
    response = http.request("POST", "/v1/jobs/density", SMALL, headers=WAIT)
    assert (response.status, response.json()["result"]["bandwidth"]) == (200, [1.0])


def test_a_long_job_shows_progress_and_can_be_canceled(http, endless):
    path = endless["links"]["self"]
    eventually(lambda: http.get(path)["progress"] > 0)
    assert http.get(path, headers={"Prefer": "wait=0.1"})["status"] == "running"
    for download in ("result", "csv", "npz", "png", "svg"):
        assert "running" in problem(http.request("GET", endless["links"][download]), 409)["detail"]

    assert http.post(f"{path}/cancel")["status"] == "canceled"
    assert "canceled" in problem(http.request("GET", endless["links"]["result"]), 409)["detail"]


def test_canceling_leaves_a_finished_job_as_it_is(http):
    job = http.post("/v1/jobs/density", SMALL, headers=WAIT)
    assert http.post(job["links"]["cancel"])["status"] == "succeeded"
    assert http.get(job["links"]["result"]) == job["result"]


def test_a_deleted_job_is_gone(http):
    job = http.post("/v1/jobs/density", SMALL, headers=WAIT)
    assert http.request("DELETE", job["links"]["self"]).status == 204
    for method, link in (("GET", "self"), ("GET", "result"), ("POST", "cancel"), ("DELETE", "self")):
        problem(http.request(method, job["links"][link]), 404)
    problem(http.request("GET", "/v1/jobs/no-such-job"), 404)


def test_the_list_is_newest_first_in_pages_and_can_be_filtered(http):
    ids = [http.post("/v1/jobs/histogram", {"x": [0, count]}, headers=WAIT)["id"] for count in range(1, 6)]
    failed = http.post("/v1/jobs/bandwidth", {"x": [2, 2], "method": "scott"}, headers=WAIT)

    first = http.get("/v1/jobs?kind=histogram&limit=3")
    second = http.get(f"/v1/jobs?kind=histogram&limit=2&cursor={first['next_cursor']}")
    assert [job["id"] for job in first["jobs"] + second["jobs"]] == ids[::-1]
    assert http.get("/v1/jobs?status=failed&limit=1")["jobs"][0]["id"] == failed["id"]
    assert problem(http.request("GET", "/v1/jobs?state=failed"), 422)["errors"][0]["pointer"] == "/state"


def test_a_fault_in_the_data_fails_the_job_with_a_problem(http):
    job = http.post("/v1/jobs/bandwidth", {"x": [2.5] * 6, "method": "scott"}, headers=WAIT)
    assert (job["status"], job["error"]["status"], job["attempts"]) == ("failed", 422, 1)
    assert job["error"]["errors"][0]["pointer"].startswith("/x")


@pytest.mark.parametrize(
    ("kind", "body", "pointer"),
    [
        ("density", {"x": [1, 2, 3, None]}, "/x/3"),
        ("density", {"x": [1, 2], "bandwith": 1}, "/bandwith"),
        ("density", {"x": [1, 2], "bandwidth": -1}, "/bandwidth"),
        ("density", {"x": [1, 2], "bandwidth": "1"}, "/bandwidth"),
        ("density", {"x": [1, 2], "bandwidth": [1, 2]}, "/bandwidth"),
        ("density", {"x": [1, 2], "weights": [1]}, "/weights"),
        ("density", {"x": [1, 2], "weights": [1, -1]}, "/weights/1"),
        ("density", {"x": [1, 2], "at": [1], "grid": {}}, "/at"),
        ("density", {"x": [[1, 2]], "grid": {"points": [4000, 4000]}}, "/grid/points"),
        ("density", {"x": "gfp"}, "/x"),
        ("density", {"x": "gfp", "dataset": "0" * 24}, "/dataset"),
        ("knn", {"x": [0, 1], "labels": ["a", "b"], "k": 3}, "/k"),
        ("knn", {"x": [0, 1], "labels": ["a", 1]}, "/labels/1"),
        ("regression", {"x": [0, 1, 2], "y": [0, 1]}, "/y"),
        ("histogram", {}, "/x"),
    ],
)
def test_bad_requests_are_refused_before_anything_is_queued(http, kind, body, pointer):
    before = [job["id"] for job in http.get("/v1/jobs?limit=1")["jobs"]]
    refusal = problem(http.request("POST", f"/v1/jobs/{kind}", body), 422)
    assert [error["pointer"] for error in refusal["errors"]] == [pointer]
    assert [job["id"] for job in http.get("/v1/jobs?limit=1")["jobs"]] == before


@pytest.mark.parametrize(
    ("body", "content_type", "status"),
    [
        (b'{"x": [1, 2]}', "application/x-www-form-urlencoded", 415),
        (b'{"x": [1, NaN]}', "application/json", 400),
        (b'{"x": [1e999]}', "application/json", 400),
        (b"", "application/json", 400),
        (b"[1, 2]", "application/json", 422),
    ],
)
def test_a_body_that_is_no_json_object_is_refused(http, body, content_type, status):
    problem(
        http.request("POST", "/v1/jobs/density", body=body, headers={"Content-Type": content_type}), status
    )


def test_the_service_gives_what_python_gives(http):
    x = RNG.normal(size=(300_000, 2))  # Several chunks in the store.
    expected = kde_core.estimate_density(x, bandwidth=[0.2, 0.3], grid=kde_core.Grid(-2, 2, [5, 7]))
    packed = {"float64": base64.b64encode(x.tobytes()).decode(), "shape": x.shape}
    for sent in (x, packed):
        request = {"x": sent, "bandwidth": [0.2, 0.3], "grid": {"min": -2, "max": 2, "points": [5, 7]}}
        np.testing.assert_allclose(http.run("density", request)["density"], expected.density, rtol=1e-9)


@pytest.mark.parametrize("labels", [["b", "é", "b"], [-1, 7, -1], [0.5, 2.0, 0.5], [False, True, False]])
def test_labels_keep_their_type(http, labels):
    result = http.run("knn", {"x": [0, 1, 3], "labels": labels, "k": 1, "at": "data"})
    assert orjson.dumps(result["labels"]) == orjson.dumps(labels)


@pytest.mark.parametrize("kind", KIND_NAMES)
def test_every_kind_has_every_download(http, kind):
    job = http.post(f"/v1/jobs/{kind}", load_schemas(kind).EXAMPLE, headers=WAIT)
    content = {name: http.request("GET", job["links"][name]).data for name in ("csv", "npz", "png", "svg")}
    assert len(list(csv.reader(io.StringIO(content["csv"].decode())))) > 2
    assert np.load(io.BytesIO(content["npz"]))["n"] == job["result"]["n"]
    assert content["png"].startswith(b"\x89PNG")
    assert b"<svg" in content["svg"]


def test_provenance_repeats_the_job(http):
    dataset = http.upload((files("service") / "examples" / "panel.fcs").read_bytes(), "panel.fcs")
    request = {"dataset": dataset["id"], "x": "cd4", "compensate": True, "transform": {"kind": "arcsinh"}}
    result = http.run("density", request | {"include": ["peaks"]})
    assert result["provenance"]["sha256"] == dataset["sha256"]
    assert http.run("density", result["provenance"]["request"]) == result
