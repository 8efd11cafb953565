"""Small files for the readers' tests, and plain views of what was read."""

import numpy as np

from kde_core import InputError
from service.readers import read_dataset
from worker.datasets import Dataset


def read(folder, content, name="data", **options):
    path = folder / "upload"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_dataset(path, name, **options)


def cells(dataset):
    """Each column as a list, with None for a missing cell."""

    def listed(column):
        values = dataset.values(column).tolist()
        if column.type == "text":
            return [None if code < 0 else dataset.words(column)[code] for code in values]
        return [None if np.isnan(value) else value for value in values]

    return {column.name: listed(column) for column in dataset.columns}


def codes(dataset):
    return [warning.code for warning in dataset.warnings]


def damaged_copies(content, count, seed, alphabet=bytes(range(256))):
    """The file with bytes changed, cut out or added, or its end lost."""
    rng = np.random.default_rng(seed)
    for _ in range(count):
        copy = bytearray(content)
        for _ in range(rng.integers(1, 4)):
            at = rng.integers(len(copy) + 1)
            new = bytes(rng.choice(list(alphabet), rng.integers(1, 4)).tolist())
            removed = rng.choice([len(new), 0, rng.integers(9), len(copy)], p=[0.7, 0.12, 0.12, 0.06])
            copy[at : at + removed] = new
        yield bytes(copy)


def outcomes(folder, contents, **options):
    """Read each file, which must give a sound dataset or a refusal, and say which of the two were seen."""
    seen = set()
    for content in contents:
        try:
            dataset = read(folder, content, **options)
        except InputError:
            seen.add("refused")
            continue
        seen.add("read")
        assert Dataset.from_description(dataset.describe(), dataset.arrays) == dataset
        assert all(array.dtype.kind in "iuf" for array in dataset.arrays.values())
        assert [len(column) for column in cells(dataset).values()] == [dataset.rows] * len(dataset.columns)
        assert all(c.min <= c.median <= c.max for c in dataset.columns if c.min is not None)
    return seen
