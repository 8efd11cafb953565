from contextlib import ExitStack
from functools import cache

import numpy as np
import pytest

from kde_core import classify, estimate_density, select_bandwidth
from tests.cluster import Cluster, family
from tests.end_to_end.tables import ENDLESS, cloud
from tests.processes import eventually, frozen

RNG = np.random.default_rng(6)
X, AT = RNG.normal(size=(20_000, 8)), RNG.normal(size=(150_000, 8))
SWEEP = {"x": AT[:28_000], "method": "loo", "candidates": np.geomspace(0.3, 1.5, 32)}


@cache
def unsplit_sweep():
    return select_bandwidth(**SWEEP)


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        yield cluster


@pytest.fixture
def cluster(running):
    running.grow(2)
    return running


def done_parts(cluster, job):
    return {part for part, holder in cluster.parts(job).items() if holder == "done"}


def start_together(cluster, kind, request):
    """A job that the first worker leads, and of which the second has done a part."""
    leader, helper = cluster.workers
    with ExitStack() as stack:
        with frozen(family(helper)):
            job = cluster.http.post(f"/v1/jobs/{kind}", request)
            eventually(lambda: cluster.parts(job))
            stack.enter_context(frozen(family(leader)))
            leaders_own = cluster.parts(job).keys()
        eventually(lambda: done_parts(cluster, job) - leaders_own)
    return job


def shared_result(cluster, kind, request):
    job = start_together(cluster, kind, request)
    job = cluster.http.ended(job)
    assert (job["status"], job["attempts"]) == ("succeeded", 1)
    assert not cluster.redis.keys("parzen:part*")
    return job["result"]


def test_a_search_of_several_steps_gives_the_unsplit_answer(cluster):
    result, alone = (
        shared_result(cluster, "bandwidth", {"x": X, "method": "loo"}),
        select_bandwidth(X, method="loo"),
    )
    for name in ("candidates", "scores", "bandwidth"):
        np.testing.assert_allclose(result[name], getattr(alone, name), rtol=1e-8)


def test_many_query_points_give_the_unsplit_answer(cluster):
    result = shared_result(cluster, "density", {"x": X, "at": AT, "bandwidth": 0.8})
    alone = estimate_density(X, at=AT[::97], bandwidth=0.8).density
    np.testing.assert_allclose(result["density"][::97], alone, rtol=0, atol=1e-8 * alone.max())


def test_a_split_neighbour_search_gives_the_unsplit_answer(cluster):
    labels = X[:, 0] > X[:, 1]
    result = shared_result(cluster, "knn", {"x": X, "labels": labels, "at": AT, "k": 25})
    alone = classify(X, labels, at=AT[::97], k=25)
    np.testing.assert_allclose(result["probabilities"][::97], alone.probabilities)


def test_a_helper_gives_way_to_a_whole_job_and_comes_back(cluster):
    job = start_together(cluster, "density", ENDLESS | {"dataset": cluster.http.upload(cloud())["id"]})
    assert cluster.http.run("density", {"x": [1, 2, 4]})["n"] == 3
    eventually(lambda: len(set(cluster.parts(job).values()) - {"done"}) == 2)
    cluster.http.post(job["links"]["cancel"])
    eventually(lambda: not cluster.redis.exists("parzen:leases"))
    assert not cluster.redis.keys("parzen:part*")


@pytest.mark.parametrize(("victim", "attempts"), [(1, 1), (0, 2)], ids=["helper", "leader"])
def test_a_death_costs_one_part(cluster, victim, attempts):
    job = start_together(cluster, "bandwidth", SWEEP)
    cluster.kill(cluster.workers[victim])

    done = set()
    while taken := cluster.parts(job):
        assert all(taken[part] == "done" for part in done)
        done = {part for part, holder in taken.items() if holder == "done"}
        cluster.http.get(job["links"]["self"], headers={"Prefer": "wait=0.05"})
    job = cluster.http.ended(job)
    assert done
    assert (job["status"], job["attempts"]) == ("succeeded", attempts)
    np.testing.assert_allclose(job["result"]["scores"], unsplit_sweep().scores, rtol=1e-8)
