"""Uploads, and jobs on them."""

import hashlib
import io

import numpy as np
import pytest
import urllib3

TABLE = b"gfp,well\n1,A1\n2,A2\nNA,A3\n4,A4\n"


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def test_an_upload_is_described_listed_and_deleted(http):
    response = http.request("POST", "/v1/datasets?name=holes.csv&tag=described", body=TABLE)
    dataset = response.json()
    assert (response.status, response.headers["Location"]) == (201, dataset["links"]["self"])
    assert (dataset["name"], dataset["rows"], dataset["sha256"]) == (
        "holes.csv",
        4,
        hashlib.sha256(TABLE).hexdigest(),
    )
    gfp = {"name": "gfp", "type": "number", "missing": 1, "min": 1, "median": 2, "max": 4}
    assert gfp.items() <= dataset["columns"][0].items()

    assert http.get(dataset["links"]["self"]) == dataset
    assert http.get("/v1/datasets?tag=described")["datasets"] == [dataset]
    assert dataset in http.get(f"/v1/datasets?sha256={dataset['sha256']}")["datasets"]
    assert http.request("DELETE", dataset["links"]["self"]).status == 204
    assert http.request("GET", dataset["links"]["self"]).status == 404
    assert http.get("/v1/datasets?tag=described")["datasets"] == []


def test_a_body_of_any_type_a_chunked_one_and_a_form_are_alike(http):
    form, form_type = urllib3.encode_multipart_formdata({"file": ("holes.csv", TABLE)})
    as_curl_sends = {"Content-Type": "application/x-www-form-urlencoded"}
    uploads = [
        http.post("/v1/datasets?name=holes.csv", body=TABLE, headers=as_curl_sends),
        http.post("/v1/datasets?name=holes.csv", body=iter([TABLE[:7], TABLE[7:]]), chunked=True),
        http.post("/v1/datasets", body=form, headers={"Content-Type": form_type}),
    ]
    assert {(one["name"], one["sha256"]) for one in uploads} == {
        ("holes.csv", hashlib.sha256(TABLE).hexdigest())
    }


def test_tags_can_be_replaced(http):
    dataset = http.upload(TABLE, query="&tag=old&tag=kept")
    assert http.call("PATCH", dataset["links"]["self"], {"tags": ["kept", "new"]})["tags"] == ["kept", "new"]
    found = {tag: len(http.get(f"/v1/datasets?tag={tag}")["datasets"]) for tag in ("old", "kept", "new")}
    assert found == {"old": 0, "kept": 1, "new": 1}
    assert http.call("PATCH", dataset["links"]["self"], {"tags": []})["tags"] == []


def test_an_option_settles_what_a_file_leaves_open(http):
    dates = b"day,count\n01/02/2024,1\n03/04/2024,2\n"
    dataset = http.upload(dates, query="&date_order=dmy")
    assert (dataset["options"], dataset["columns"][0]["min"]) == ({"date_order": "dmy"}, 19754)


def test_a_file_that_cannot_be_read_is_refused_with_the_cause(http):
    response = http.request("POST", "/v1/datasets?name=cells.fcs", body=b"not a measurement")
    assert response.status == 422
    assert "FCS" in response.json()["detail"]


def test_a_job_leaves_out_missing_cells_and_says_so(http):
    result = http.run(
        "density", {"dataset": http.upload(TABLE)["id"], "x": " GFP", "bandwidth": 1, "at": [2]}
    )
    assert result["density"] == pytest.approx([0.23163465714458808], rel=1e-12)
    assert (result["n"], result["rows"]["missing"], len(result["warnings"])) == (3, 1, 1)


@pytest.mark.parametrize(("column", "named"), [("rfp", "gfp"), ("well", "A1")])
def test_a_column_that_will_not_do_is_refused_at_submit(http, column, named):
    response = http.request("POST", "/v1/jobs/density", {"dataset": http.upload(TABLE)["id"], "x": column})
    assert response.status == 422
    assert named in response.json()["detail"]


def test_every_column_of_a_large_upload_comes_back_whole(http):
    values = np.random.default_rng(3).normal(size=(400_001, 3))
    dataset = http.upload(npy(values), "large.npy")
    for column, expected in zip(dataset["columns"], values.T, strict=True):
        request = {"dataset": dataset["id"], "x": column["name"], "bandwidth": 1, "at": "data"}
        np.testing.assert_array_equal(http.run("density", request)["at"], expected)


def test_knn_trains_on_one_dataset_and_labels_another(http):
    known = http.upload(b"cd4,type\n1,low\n10,low\n1000,high\n")
    unknown = http.upload(b"CD4\n200\n50\n")
    request = {
        "x": "cd4",
        "labels": "type",
        "k": 1,
        "transform": {"kind": "log10"},
        "at": {"dataset": unknown["id"]},
    }
    assert http.run("knn", request | {"dataset": known["id"]})["labels"] == ["high", "low"]


def test_a_result_can_still_be_drawn_after_its_dataset_is_deleted(http):
    dataset = http.upload(TABLE)
    job = http.ended(http.post("/v1/jobs/density", {"dataset": dataset["id"], "x": "gfp"}))
    http.call("DELETE", dataset["links"]["self"])
    assert http.request("GET", job["links"]["png"]).data.startswith(b"\x89PNG")
