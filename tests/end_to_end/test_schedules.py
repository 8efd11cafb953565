import signal
import time
from contextlib import suppress
from itertools import pairwise

import pytest
import urllib3

from tests.end_to_end.tables import ENDLESS, as_csv, cloud, well
from tests.end_to_end.work import seconds
from tests.processes import Service, eventually, send

EVERY_SECOND, YEARLY = "* * * * * *", "0 0 1 1 *"


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    folder = tmp_path_factory.mktemp("schedules")
    with Service(folder, "--workers=1", api_processes=3, max_batch_items=4, max_queue=12) as running:
        yield running


@pytest.fixture
def tag(request):
    return request.node.name


@pytest.fixture
def schedule(http, tag):
    """Makes a schedule over the test's own tag, which goes when the test ends."""
    made = []

    def make(cron=YEARLY, request=(), only_new=True, **plan):
        chosen = {} if "datasets" in plan else {"tag": tag}
        batch = {"kind": "density", "request": dict(request) or {"x": "a"}, **chosen, **plan}
        made.append(http.post("/v1/schedules", {"cron": cron, "only_new": only_new, "batch": batch}))
        return made[-1]["links"]

    yield make
    for one in made:
        http.call("DELETE", one["links"]["self"])


def add(http, tag, name):
    return http.upload(as_csv(**well(0)), name, f"&tag={tag}")["id"]


def history(http, links):
    """Oldest first, and empty while the service is away."""
    with suppress(urllib3.exceptions.HTTPError):
        return http.request("GET", links["runs"]).json().get("runs", [])[::-1]
    return []


def analysed(http, run):
    batch = http.ended({"links": {"self": f"/v1/batches/{run['batch']}"}})
    assert batch["counts"]["succeeded"] == len(batch["jobs"])
    return [job["name"] for job in batch["jobs"]]


def test_each_run_takes_only_new_datasets(http, tag, schedule):
    links = schedule(request={"x": "a", "at": [0, 8]})
    due = http.get(links["self"])["next_run_at"]
    assert http.post(links["run"])["batch"] is None
    add(http, tag, "monday")
    assert analysed(http, http.post(links["run"])) == ["monday"]
    add(http, tag, "tuesday")
    add(http, "another", "not-ours")
    assert analysed(http, http.post(links["run"])) == ["tuesday"]
    assert http.post(links["run"])["batch"] is None
    assert [(bool(run["batch"]), run["due_at"]) for run in history(http, links)] == [
        (has_batch, None) for has_batch in (False, True, True, False)
    ]
    assert http.get(links["self"])["next_run_at"] == due
    assert analysed(http, http.post(schedule()["run"])) == ["monday", "tuesday"]


def test_a_schedule_may_take_all_datasets_each_time_and_outlives_one_of_them(http, tag, schedule):
    datasets = [add(http, tag, name) for name in "ab"]
    links = schedule(datasets=datasets, only_new=False)
    assert analysed(http, http.post(links["run"])) == ["a", "b"]
    http.call("DELETE", f"/v1/datasets/{datasets[0]}")
    assert analysed(http, http.post(links["run"])) == ["b"]


def test_datasets_that_do_not_fit_are_left_for_the_next_run(http, tag, schedule):
    for name in "abc":
        add(http, tag, name)
    links = schedule(request={"bandwidth": 1}, columns=["a", "b"])
    first, second = http.post(links["run"]), http.post(links["run"])
    assert (first["left"], analysed(http, first)) == (1, ["a", "a", "b", "b"])
    assert (second["left"], analysed(http, second)) == (0, ["c", "c"])


def test_a_run_that_cannot_start_says_why_and_uses_up_no_dataset(http, tag, schedule):
    add(http, tag, "a")
    links = schedule(request={"x": "nowhere"})
    assert all("no column 'nowhere'" in http.post(links["run"])["error"]["detail"] for _ in range(2))


@pytest.mark.parametrize("ending", ["POST /cancel", "DELETE "])
def test_a_dataset_whose_item_was_canceled_is_new_again(http, schedule, ending):
    method, action = ending.split(" ")
    dataset = http.upload(cloud(), "cloud.npy")["id"]
    links = schedule(request=ENDLESS, datasets=[dataset])
    for _ in range(2):
        batch = http.post(links["run"])["batch"]
        assert http.post(links["run"])["batch"] is None
        http.call(method, f"/v1/batches/{batch}{action}")


def test_a_paused_schedule_does_not_fire_and_makes_nothing_up(http, schedule):
    links, witness = schedule(EVERY_SECOND), schedule(EVERY_SECOND)
    eventually(lambda: history(http, links))
    assert http.post(links["pause"])["next_run_at"] is None
    before, seen = history(http, links), len(history(http, witness))
    pause = eventually(lambda: history(http, witness)[seen + 1 :])[0]
    assert history(http, links) == before
    assert not http.post(links["resume"])["paused"]
    resumed = eventually(lambda: history(http, links)[len(before) :])[0]
    assert seconds(resumed["due_at"]) > seconds(pause["started_at"])


def test_a_run_by_hand_that_is_repeated_under_its_key_happens_once(http, tag, schedule):
    add(http, tag, "a")
    links = schedule(only_new=False)
    first, repeat, other = (http.post(links["run"], headers={"Idempotency-Key": key}) for key in "aab")
    assert first == repeat
    assert history(http, links) == [first, other]
    assert first["batch"] != other["batch"]


def test_a_run_waits_for_room_in_the_queue(service, http, tag, schedule):
    request = ENDLESS | {"dataset": http.upload(cloud(), "cloud.npy")["id"]}
    jobs = [http.post("/v1/jobs/density", request) for _ in range(12)]
    add(http, tag, "a")
    links = schedule(EVERY_SECOND)
    eventually(lambda: service.logged(schedule_id=links["self"].split("/")[-1]))
    assert history(http, links) == []
    for job in jobs:
        http.post(job["links"]["cancel"])
    assert analysed(http, eventually(lambda: history(http, links))[0]) == ["a"]


@pytest.mark.parametrize(
    ("change", "pointer"),
    [
        ({"cron": "0 6 * *"}, "/cron"),
        ({"cron": "0 0 30 2 *"}, "/cron"),
        ({"cron": "0 R * * *"}, "/cron"),
        ({"timezone": "Berlin"}, "/timezone"),
        ({"batch": {"kind": "density", "datasets": ["0" * 24], "columns": ["a"]}}, "/batch/datasets/0"),
        ({"batch": {"kind": "histogram", "tag": "a", "columns": ["a"], "shared": ["grid"]}}, "/batch/shared"),
    ],
)
def test_a_schedule_that_could_never_run_is_refused(http, change, pointer):
    body = {"cron": "0 6 * mar,apr fri", "batch": {"kind": "density", "tag": "a", "columns": ["a"]}} | change
    response = http.request("POST", "/v1/schedules", body)
    assert (response.status, [error["pointer"] for error in response.json()["errors"]]) == (422, [pointer])


def test_no_run_is_missed_or_doubled_through_kills(service, http, tag, schedule):
    add(http, tag, "a")
    links = schedule(EVERY_SECOND, only_new=False)

    def two_more_runs():
        count = len(eventually(lambda: history(http, links)))
        eventually(lambda: len(history(http, links)) >= count + 2)

    for role in ("api", "redis"):
        two_more_runs()
        send(signal.SIGKILL, service.processes(role))
    two_more_runs()
    service.kill_everything()
    died = time.time()
    eventually(lambda: time.time() > died + 3)
    service.start()
    two_more_runs()
    http.post(links["pause"])

    runs = history(http, links)
    for run, following in pairwise(runs):
        # Never the same time again, and none passed over that was still to come when this run started.
        assert seconds(run["due_at"]) < seconds(following["due_at"]) <= seconds(run["started_at"]) + 1
    catching_up = [run for run in runs if seconds(run["due_at"]) < died + 3 < seconds(run["started_at"])]
    assert len(catching_up) == 1
    batches = http.get("/v1/batches?limit=1000")["batches"]
    started = [batch["id"] for batch in batches if batch["schedule"] == links["self"].split("/")[-1]]
    assert started[::-1] == [run["batch"] for run in runs]
    assert all(analysed(http, run) == ["a"] for run in runs)


def test_a_schedule_of_named_datasets_is_checked_as_its_batch_would_be(http, tag):
    batch = {"kind": "density", "datasets": [add(http, tag, "a")]}
    for columns, pointer, cause in [(["z"], "/batch/request/x", "no column"), (["a"] * 5, "/batch", "ITEMS")]:
        body = {"cron": YEARLY, "batch": batch | {"columns": columns}}
        [error] = http.request("POST", "/v1/schedules", body).json()["errors"]
        assert (error["pointer"], cause in error["detail"]) == (pointer, True)


@pytest.mark.parametrize("path", ["/v1/jobs/density", "/v1/batches", "/v1/schedules"])
def test_a_repeat_outlives_its_dataset(http, tag, path):
    request = {"dataset": add(http, tag, "a"), "x": "a"}
    batch = {"kind": "density", "request": request}
    body = {"/v1/batches": batch, "/v1/schedules": {"cron": YEARLY, "batch": batch}}.get(path, request)
    key = {"Idempotency-Key": path}
    first = http.post(path, body, headers=key)
    http.call("DELETE", f"/v1/datasets/{request['dataset']}")
    assert http.post(path, body, headers=key)["id"] == first["id"]
    http.call("DELETE", first["links"]["self"])
    assert http.request("POST", path, body, headers=key).status == 422
