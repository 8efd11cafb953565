"""The routes that need no store: the pages, the laboratory's frames and the conversion of scales."""

import re

import numpy as np
import pytest

from kde_core import mixture_error
from kde_core.mixtures import MIXTURES
from service.app import create_app
from service.routes.pages import EXAMPLES, SERVICE
from worker.settings import Settings

KEY = "0123456789abcdef0123456789abcdef"


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    """An application with no Redis, so whatever it answers has left nothing in the store."""
    absent = tmp_path_factory.mktemp("absent") / "redis.sock"
    made = create_app(Settings(redis_url=f"unix://{absent}", api_keys=(f"ada:{KEY}",))).test_client()
    made.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {KEY}"
    return made


def frame_of(client, **query):
    response = client.get("/v1/laboratory", query_string=query)
    assert response.status_code == 200, response.text
    return response.json


@pytest.mark.parametrize("mixture", MIXTURES)
@pytest.mark.parametrize(("n", "h"), [(2, 20), (200, 0.001), (57, 0.3)])
def test_a_frames_curves_are_those_of_its_errors(client, mixture, n, h):
    frame = frame_of(client, mixture=mixture, n=n, h=h, seed=n)
    sample, x = MIXTURES[mixture].sample(200, n)[:n], np.array(frame["estimate"]["x"])
    assert frame["sample"] == sample.tolist()
    bumps = np.exp(-(((x[:, None] - sample) / h) ** 2) / 2) / (h * np.sqrt(2 * np.pi))
    assert frame["estimate"]["density"] == pytest.approx(bumps.mean(axis=1), abs=1e-8 * bumps.max())
    # No spike is lost between the points that are drawn.
    assert np.trapezoid(frame["truth"]["density"], frame["truth"]["x"]) == pytest.approx(1, abs=0.003)
    assert h > 1 or np.trapezoid(frame["estimate"]["density"], x) == pytest.approx(1, abs=0.06)

    errors = mixture_error(mixture, x=sample, candidates=[h])
    assert frame["errors"] == {name: getattr(errors, name).item() for name in frame["curves"] if name != "h"}
    assert (frame["curves"]["h"][0], frame["curves"]["h"][-1]) == (min(h, 0.02), max(h, 2.5))


def test_every_rule_gives_an_h_that_can_be_asked_for_even_from_two_points(client):
    for seed, mixture in enumerate([*MIXTURES] * 3):
        rules = frame_of(client, mixture=mixture, n=2, seed=seed)["rules"]
        assert all(0 < h <= 20 for h in rules.values()), rules


@pytest.mark.parametrize("query", [{"h": 1e-100}, {"low": 20, "high": 1e-100}, {"low": 1, "high": 1, "h": 1}])
def test_the_limits_themselves_are_answered(client, query):
    assert all(value > 0 for name, value in frame_of(client, **query)["errors"].items() if name != "bias2")


@pytest.mark.parametrize(
    "query", ["h=0", "h=21", "h=nan", "n=1", "n=201", "seed=-1", "seed=4294967296", "mixture=x", "x=1"]
)
def test_a_bad_query_is_refused_by_name(client, query):
    response = client.get(f"/v1/laboratory?{query}")
    assert response.status_code == 422
    assert response.json["errors"][0]["pointer"] == f"/{query.partition('=')[0]}"


def test_numbers_need_the_key_and_pages_do_not(client):
    stranger = client.application.test_client()
    assert stranger.get("/v1/laboratory").status_code == 401
    assert stranger.post("/v1/scales/convert").status_code == 401
    for path in ("/", "/lab"):
        response = stranger.get(path)
        assert response.status_code == 200
        assert KEY not in response.text
        policy = response.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy
        assert set(re.findall(r" ('.*?'|\S+:|\*)", policy)) == {"'none'", "'self'", "'script'", "blob:"}


def test_the_examples_are_served_and_nothing_beside_them(client):
    assert set(EXAMPLES) == {path.name for path in (SERVICE / "examples").iterdir()} - {"README.md"}
    for name in EXAMPLES:
        with client.get(f"/examples/{name}") as response:
            assert response.data == (SERVICE / "examples" / name).read_bytes()
    for path in ("/examples/README.md", "/static/../templates/page.html"):
        assert client.get(path).status_code == 404


def test_values_go_to_a_scale_and_back(client):
    def convert(values, **options):
        return client.post("/v1/scales/convert", json={"values": values, **options}).json["values"]

    assert convert([100, 0, -1], transform={"kind": "log10"}) == [2, None, None]
    assert convert([2], transform={"kind": "arcsinh", "cofactor": 5}, inverse=True) == pytest.approx(
        [5 * np.sinh(2)]
    )
    assert convert([262144], transform={"kind": "logicle"}) == pytest.approx([1])
