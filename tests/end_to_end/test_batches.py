import numpy as np
import pytest

from kde_core import Grid, estimate_density
from tests.end_to_end.tables import ENDLESS, as_csv, cloud, rows_of, well
from tests.processes import Service, eventually

WELLS = {"A1.csv": well(1), "A2.csv": well(2, shift=30), "A3.csv": well(3, scale=2)}
SHARING = {"tag": "plate", "columns": ["a"], "shared": ["bandwidth"]}
BY_B = {"tag": "plate", "columns": ["a"], "split_by": "b"}
LOG = {"kind": "log10"}
LASTING_KEYS = {b"parzen:counters", b"parzen:format", b"parzen:metrics"}


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    """Its own, since these tests fill the queue and count keys."""
    with Service(tmp_path_factory.mktemp("batches"), "--workers=2", max_batch_items=5000) as running:
        yield running


@pytest.fixture(scope="module")
def wells(service):
    return [service.http.upload(as_csv(**one), name, "&tag=plate")["id"] for name, one in WELLS.items()]


def start(http, request=(), kind="density", **plan):
    return http.post("/v1/batches", {"kind": kind, "request": dict(request), **plan})


def run(http, *arguments, **plan):
    return http.ended(start(http, *arguments, **plan))


def table(http, batch, link):
    return rows_of(http.request("GET", batch["links"][link]).data)


def results(http, batch):
    return [http.get(f"/v1/jobs/{job['id']}/result") for job in batch["jobs"]]


def test_the_table_and_the_summary_hold_each_dataset_and_column(http, wells):
    batch = run(http, {"include": ["peaks"], "grid": {"points": 64}}, tag="plate", columns=["a", "b"])
    rows, summary = table(http, batch, "csv"), table(http, batch, "summary")
    assert (batch["status"], batch["progress"], batch["counts"]["succeeded"]) == ("succeeded", 1, 6)
    assert list(rows[0]) == ["dataset", "column", "x", "density"]
    assert [(row["dataset"], row["column"]) for row in summary] == [(n, c) for n in WELLS for c in "ab"]
    for row in summary:
        alone = estimate_density(
            WELLS[row["dataset"]][row["column"]], grid=Grid(points=64), include=["peaks"]
        )
        its_rows = [one for one in rows if (one["dataset"], one["column"]) == (row["dataset"], row["column"])]
        np.testing.assert_allclose([float(one["density"]) for one in its_rows], alone.density, atol=1e-12)
        assert float(row["bandwidth"]) == pytest.approx(alone.bandwidth[0])
        assert (row["n"], row["peaks"]) == ("500", "2" if row["column"] == "a" else "1")
    assert float(summary[0]["share_1"]) == 0.6


def test_the_figure_has_a_panel_for_each_column(http, wells):
    batch = run(http, datasets=wells, columns=["a", "b"])
    assert http.request("GET", batch["links"]["svg"]).data.decode().count(">A2.csv<") == 2
    assert http.request("GET", batch["links"]["png"]).data.startswith(b"\x89PNG")


@pytest.mark.parametrize("shared", [[], ["grid", "bandwidth"]])
def test_bad_items_fail_alone(http, wells, shared):
    unfit = [http.upload(as_csv(**one))["id"] for one in ({"z": [1, 2]}, {"a": [3, 3]}, {"a": ["x", "y"]})]
    batch = run(http, {"x": "a"}, datasets=[*unfit, wells[0]], shared=shared)
    statuses = [job["status"] for job in batch["jobs"]]
    # Constant data has no bandwidth of its own, but can take that of the others.
    assert statuses == ["failed", "succeeded" if shared else "failed", "failed", "succeeded"]
    summary = table(http, batch, "summary")
    assert "no column 'a'" in summary[0]["error"]
    assert summary[0]["dataset"] == f"data.csv ({unfit[0]})"
    assert len({row["dataset"] for row in table(http, batch, "csv")}) == statuses.count("succeeded")


def test_a_batch_in_which_nothing_succeeds_still_says_why(http):
    batch = run(http, {"x": "a"}, datasets=[http.upload(as_csv(a=[3, 3]))["id"]])
    assert batch["status"] == "failed"
    assert "constant" in table(http, batch, "summary")[0]["error"]
    assert http.request("GET", batch["links"]["csv"]).status == 409


@pytest.mark.parametrize(
    ("plan", "pointer"),
    [
        ({"tag": "plate", "columns": ["nowhere"]}, "/request/x"),
        ({"tag": "unused", "columns": ["a"]}, "/tag"),
        ({"datasets": ["0" * 24], "columns": ["a"]}, "/datasets/0"),
        ({"request": {"dataset": "0" * 24, "x": "a"}}, "/request/dataset"),
        ({"columns": ["a"]}, "/datasets"),
        ({"tag": "plate", "request": {"x": [1, 2]}}, "/request/x"),
        ({"tag": "plate", "request": {"x": "a", "bandwidth": -1}}, "/request/bandwidth"),
        ({"tag": "plate", "request": {"x": "a", "at": [1]}, "shared": ["grid"]}, "/shared"),
        (BY_B | {"split_by": "nowhere"}, "/split_by"),
        (BY_B | {"request": {"transform": {"b": LOG}}}, "/split_by"),
        (BY_B | {"request": {"transform": LOG}, "columns": ["a", "b"]}, "/split_by"),
        (BY_B | {"request": {"compensate": [[1, 0.1], [0.1, 1]]}, "columns": [["a", "b"]]}, "/split_by"),
        (SHARING | {"kind": "histogram"}, "/shared"),
        (SHARING | {"request": {"adaptive": {"kind": "balloon", "k": 20}}}, "/shared"),
        (SHARING | {"kind": "regression", "request": {"y": "b", "span": 0.5}}, "/shared"),
        (SHARING | {"kind": "knn", "request": {"labels": "b"}}, "/shared"),
    ],
)
def test_what_cannot_run_at_all_is_refused(http, wells, plan, pointer):
    response = http.request("POST", "/v1/batches", {"kind": "density"} | plan)
    assert (response.status, response.json()["errors"][0]["pointer"]) == (422, pointer)


@pytest.mark.parametrize(
    ("cells", "groups"),
    [
        (["b", "=a", "NA"], ["=a", "b"]),
        ([2, 0.1, "NA"], [0.1, 2]),
        (["2027-01-04", "2027-01-03", "NA"], ["2027-01-03", "2027-01-04"]),
    ],
)
def test_split_by_makes_an_item_of_each_value(http, cells, groups):
    dataset = http.upload(as_csv(a=np.arange(12.0), g=[cells[0]] * 6 + [cells[1]] * 4 + [cells[2]] * 2))
    batch = run(http, {"x": "a"}, datasets=[dataset["id"]], split_by="g")
    assert [(job["group"], job["summary"]["n"]) for job in batch["jobs"]] == list(
        zip(groups, (4, 6), strict=True)
    )
    assert [row["group"] for row in table(http, batch, "summary")] == [
        str(g).replace("=", "'=") for g in groups
    ]

    without_first = {"x": "a", "where": [{"column": "g", "values": groups[:1], "invert": True}]}
    batch = run(http, without_first, datasets=[dataset["id"]], split_by="g")
    assert [(job["group"], job["status"]) for job in batch["jobs"]] == [(groups[1], "succeeded")]


def test_the_items_of_a_column_share_a_grid_and_a_bandwidth(http, wells):
    columns = ["a", ["a", "b"]]
    own = results(http, run(http, datasets=wells, columns=columns))
    common = results(http, run(http, datasets=wells, columns=columns, shared=["grid", "bandwidth"]))
    for place in range(len(columns)):
        bandwidth = np.median([one["bandwidth"] for one in own[place::2]], axis=0)
        ends = [end for one in own[place::2] for end in (one["axes"][0][0], one["axes"][0][-1])]
        for one in common[place::2]:
            np.testing.assert_allclose(one["bandwidth"], bandwidth)
            assert one["axes"] == common[place]["axes"]
            assert (one["axes"][0][0], one["axes"][0][-1]) == (min(ends), max(ends))


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("density", {"bandwidth": 0.5, "grid": {"min": -5}}),
        ("density", {"adaptive": {"kind": "abramson"}, "bounds": [-50, None]}),
        ("regression", {"y": "b"}),
        ("knn", {"labels": "g", "method": "kde"}),
    ],
)
def test_sharing_goes_with_the_other_options(http, kind, options):
    tables = (as_csv(**one, g="pq" * 250) for one in WELLS.values())
    datasets = [http.upload(content)["id"] for content in tables]
    batch = run(http, {"x": "a", **options}, kind, datasets=datasets, shared=["grid", "bandwidth"])
    assert [job["error"] for job in batch["jobs"]] == [None] * 3
    first, *others = results(http, batch)
    assert all((one["axes"], one["bandwidth"]) == (first["axes"], first["bandwidth"]) for one in others)


def test_a_repeat_with_the_same_key_gives_the_same_batch(http, wells):
    plan = {"kind": "histogram", "tag": "plate", "columns": ["a"]}
    first, second = (http.post("/v1/batches", plan, headers={"Idempotency-Key": "plate"}) for _ in range(2))
    assert first["id"] == second["id"]
    http.ended(first)


@pytest.mark.parametrize("shared", [[], ["bandwidth"]])
@pytest.mark.parametrize("ending", ["cancel", "cancel each item", "delete"])
def test_a_batch_that_is_stopped_and_deleted_leaves_nothing(service, http, shared, ending):
    with service.redis() as redis:
        before = set(redis.keys()) | LASTING_KEYS
        datasets = [http.upload(cloud(), "cloud.npy")["id"] for _ in range(3)]
        batch = start(http, ENDLESS, datasets=datasets, shared=shared)
        path = batch["links"]["self"]
        eventually(lambda: http.get(path)["status"] == "running")
        assert http.request("GET", batch["links"]["summary"]).status == 409
        assert http.request("DELETE", f"/v1/jobs/{batch['jobs'][0]['id']}").status == 409
        for dataset in datasets:
            http.call("DELETE", f"/v1/datasets/{dataset}")
        if ending != "delete":
            for each in [path] if ending == "cancel" else [f"/v1/jobs/{job['id']}" for job in batch["jobs"]]:
                http.post(f"{each}/cancel")
            batch = http.get(path)
            assert (batch["status"], batch["counts"]["canceled"]) == ("canceled", 3)
        http.call("DELETE", path)
        assert http.request("GET", path).status == 404
        eventually(lambda: set(redis.keys()) <= before)
        assert redis.hmget("parzen:counters", "unfinished", "reserved") == [b"0", b"0"]


def test_a_batch_expires_with_its_items(http, wells):
    batch = start(http, datasets=wells, columns=["a"], expires_in=1)
    eventually(lambda: http.status(batch["links"]["self"]) == 404)
    assert {http.status(f"/v1/jobs/{job['id']}") for job in batch["jobs"]} == {404}


def test_5000_items_hold_up_neither_single_jobs_nor_small_batches(http, wells):
    rows = np.random.default_rng(0).normal(size=100_000).round(4)
    dataset = http.upload(as_csv(a=rows, g=np.arange(len(rows)) % 5000))["id"]
    large = start(http, {"x": "a"}, datasets=[dataset], split_by="g")
    assert len(large["jobs"]) == 5000

    http.run("density", {"x": [1, 2, 4]})
    http.run("density", {"dataset": dataset, "x": ["a", "g"], "at": "data", "bandwidth": [0.1, 100]})
    assert run(http, datasets=wells, columns=["a"])["counts"]["succeeded"] == 3
    counts = http.post(large["links"]["cancel"])["counts"]
    assert counts["canceled"] > 2500
    assert counts["canceled"] + counts["succeeded"] == 5000
    http.call("DELETE", large["links"]["self"])

    too_many = {"kind": "density", "datasets": [dataset], "columns": ["a", "g"], "split_by": "g"}
    assert "PARZEN_MAX_BATCH_ITEMS" in http.request("POST", "/v1/batches", too_many).json()["detail"]
