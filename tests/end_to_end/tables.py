"""Small tables to upload, and the reading of those that come back."""

import csv
import io

import numpy as np


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def as_csv(**columns):
    lines = [columns, *zip(*columns.values(), strict=True)]
    return "".join(",".join(map(str, line)) + "\n" for line in lines).encode()


def well(seed, shift=0.0, scale=1.0):
    """Columns in which `a` has two populations and `b` has one."""
    rng = np.random.default_rng(seed)
    a = np.r_[rng.normal(0, 1, 300), rng.normal(8, 1, 200)]
    return {"a": a * scale + shift, "b": rng.normal(shift, scale, 500)}


def rows_of(content):
    return list(csv.DictReader(io.StringIO(content if isinstance(content, str) else content.decode())))


# With ENDLESS, a dataset of `cloud()` keeps a worker busy for minutes.
ENDLESS = {"x": [f"x{axis}" for axis in range(1, 9)], "at": "data", "bandwidth": "loo"}


def cloud():
    return npy(np.random.default_rng(0).normal(size=(150_000, 8)).astype(np.float32))
