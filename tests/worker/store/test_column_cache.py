import numpy as np
import pytest

from worker.datasets import Column, Dataset
from worker.problems import ProblemError
from worker.store.datasets import array_cache
from worker.store.records import Order, Upload

ROWS = 1000
COLUMN_BYTES = 8 * ROWS


def add(store, offset=0, owner="lab"):
    arrays = {str(place): np.arange(ROWS) + float(offset + place) for place in range(3)}
    dataset = Dataset("plate", "hash", ROWS, tuple(map(Column, "abc")), arrays)
    return store.datasets.add(dataset, {}, [], Order(owner)).id


def test_the_columns_used_last_are_kept_within_the_bound(store):
    cache, identifier = array_cache(2 * COLUMN_BYTES), add(store)
    for name in "0102":
        assert store.datasets.open(identifier, cache).arrays[name][0] == int(name)
    arrays = store.datasets.open(identifier, cache).arrays
    store.delete(Upload, identifier, "lab")
    assert (arrays["0"][0], arrays["2"][0], cache.currsize) == (0, 2, 2 * COLUMN_BYTES)
    with pytest.raises(ProblemError):
        arrays["1"]


def test_a_column_larger_than_the_cache_is_read_and_not_kept(store):
    cache = array_cache(COLUMN_BYTES - 1)
    assert (store.datasets.open(add(store), cache).arrays["1"][0], cache.currsize) == (1, 0)


def test_a_job_can_neither_see_nor_spoil_the_columns_of_another(store):
    cache = array_cache(10 * COLUMN_BYTES)
    first, second = (store.datasets.open(add(store, offset), cache).arrays["0"] for offset in (0, 7))
    assert (first[0], second[0], first.flags.writeable) == (0, 7, False)
