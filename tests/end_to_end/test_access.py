"""Without keys, only this machine's programs are let in; with keys, each sees only its own things."""

import re
from contextlib import closing

import pytest

from service.app import create_app
from tests.end_to_end.work import QUICK, WAIT, make_things
from tests.processes import Http, Service, parzen
from worker.settings import Settings, SetupError

DENSITY = "/v1/jobs/density"
ROUTES = [
    (method, rule.rule)
    for rule in create_app(Settings(redis_url="redis://unused")).url_map.iter_rules()
    for method in sorted(rule.methods - {"HEAD", "OPTIONS"})
    if rule.rule.startswith(("/v1", "/metrics"))
]


@pytest.fixture(scope="module")
def secrets():
    return dict(parzen("key", name).stdout.strip().split(":") for name in ("lab", "lims"))


@pytest.fixture(scope="module")
def guarded(tmp_path_factory, secrets):
    keys = ",".join(f"{name}:{secret}" for name, secret in secrets.items())
    with Service(
        tmp_path_factory.mktemp("guarded"), "--workers=1", api_keys=keys, log_level="debug"
    ) as running:
        yield running


@pytest.fixture(scope="module")
def lab(guarded, secrets):
    with closing(Http(guarded.url, Authorization=f"Bearer {secrets['lab']}")) as http:
        yield http


@pytest.fixture(scope="module")
def lims(guarded, secrets):
    with closing(Http(guarded.url, Authorization=f"bearer {secrets['lims']}")) as http:
        yield http


@pytest.fixture(scope="module")
def things(lab):
    return make_things(lab)


def path_of(rule, things):
    return re.sub("<.+>", lambda _: things[rule.split("/")[2]], rule)


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:8000", "127.0.0.1:9", "[::1]", "[::1]:8000"])
def test_loopback_needs_no_key(http, host):
    headers = {"Host": host, "Origin": f"http://{host}", "Sec-Fetch-Site": "same-origin"}
    assert http.request("GET", "/v1/jobs", headers=headers).status == 200


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "localhost.other.example"},
        {"Host": "127.0.0.1.other.example:8000"},
        {"Host": "0.0.0.0:8000"},
        {"Origin": "http://other.example"},
        {"Origin": "http://localhost:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "document"},
    ],
    ids=str,
)
@pytest.mark.parametrize(("method", "path"), [("GET", "/v1/jobs"), ("POST", "/v1/datasets")])
def test_foreign_hosts_and_other_sites_are_refused(http, method, path, headers):
    response = http.request(method, path, headers=headers)
    assert response.status == 403
    assert "Access-Control-Allow-Origin" not in response.headers


def test_another_site_may_link_to_a_page(http):
    headers = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    assert http.request("GET", "/docs/", headers=headers).status == 200


@pytest.mark.parametrize("command", ["serve", "api"])
def test_another_address_does_not_start_without_keys(command, tmp_path):
    finished = parzen(command, "--host=0.0.0.0", "--port=0", redis_url=f"unix://{tmp_path}/absent")
    assert finished.returncode == SetupError.EXIT_STATUS
    assert "needs API keys" in finished.stderr


@pytest.mark.parametrize(
    "settings",
    [{"api_keys": "lab:hunter2"}, {"api_keys": "hunter2" * 9}, {"redis_url": "redis://:hunter2/x@localhost"}],
)
def test_a_faulty_secret_is_refused_without_being_shown(settings):
    finished = parzen("worker", "--check", **settings)
    assert finished.returncode == SetupError.EXIT_STATUS
    assert "hunter2" not in finished.stderr


def test_every_route_needs_a_whole_key(guarded, secrets, things):
    secret = secrets["lab"]
    for shown in ("", "Bearer", f"Bearer {secret[:-1]}", f"Bearer {secret}x", f"Basic {secret}", "Bearer é"):
        for method, rule in ROUTES:
            response = guarded.http.request(method, path_of(rule, things), headers={"Authorization": shown})
            assert (response.status, response.headers["WWW-Authenticate"]) == (401, "Bearer"), rule


def test_probes_need_no_key_and_a_key_works_under_any_host_name(guarded, lab):
    assert [guarded.http.status(path) for path in ("/healthz", "/readyz", "/openapi.yaml")] == [200] * 3
    assert lab.request("GET", "/v1/jobs", headers={"Host": "parzen.example"}).status == 200


def test_a_key_can_neither_see_nor_touch_anothers_things(lab, lims, things):
    for method, rule in ROUTES:
        if "<" in rule:
            body = {"tags": []} if method == "PATCH" else None
            assert lims.request(method, path_of(rule, things), body).status == 404, rule
    for name, identifier in things.items():
        assert identifier not in [thing["id"] for thing in lims.get(f"/v1/{name}")[name]]
        assert identifier in [thing["id"] for thing in lab.get(f"/v1/{name}")[name]]
    [item] = lab.get(f"/v1/batches/{things['batches']}")["jobs"]
    assert lims.status(f"/v1/jobs/{item['id']}/result") == 404


def test_a_key_cannot_compute_on_anothers_dataset(lims, things):
    theirs, own = things["datasets"], lims.upload(b"x\n1\n2\n4\n")["id"]
    at_theirs = {"x": "x", "at": {"dataset": theirs}}
    for path, body in [
        (DENSITY, {"dataset": theirs, "x": "x"}),
        (DENSITY, {"dataset": own, **at_theirs}),
        ("/v1/batches", {"kind": "density", "request": {"x": "x"}, "datasets": [own, theirs]}),
        ("/v1/batches", {"kind": "density", "request": {"x": "x"}, "tag": "plate"}),
        ("/v1/batches", {"kind": "density", "request": at_theirs, "datasets": [own]}),
    ]:
        assert lims.request("POST", path, body).status == 422, body
    assert lims.get("/v1/datasets?tag=plate")["datasets"] == []


def test_idempotency_keys_are_each_owners_own(lab, lims):
    first, second = (http.post(DENSITY, QUICK, headers={"Idempotency-Key": "1"}) for http in (lab, lims))
    assert first["id"] != second["id"]


def test_the_log_names_keys_and_never_shows_them(guarded, secrets, things):
    guarded.http.request("GET", f"/v1/jobs?key={secrets['lab']}", headers={"Authorization": secrets["lims"]})
    assert guarded.logged(owner="lab", job_id=things["jobs"])
    assert not [secret for secret in secrets.values() if secret in guarded.log.read_text()]


def test_a_fault_shows_its_traceback_to_the_log_alone(guarded, lab):
    job = lab.post(DENSITY, QUICK, headers=WAIT)
    with guarded.redis() as redis:
        redis.hset(f"parzen:outcome:{job['id']}", "head", "damaged")
    response = lab.request("GET", job["links"]["result"])
    request_id = response.headers["X-Request-Id"]

    assert response.status == 500
    assert request_id in response.json()["detail"]
    assert not re.search(rb"Traceback|\.py|Error:", response.data)
    assert "Traceback" in guarded.logged(request_id=request_id, level="error")[0]["traceback"]
