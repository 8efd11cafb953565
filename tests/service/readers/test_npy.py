import io

import numpy as np
import pytest

from kde_core import InputError
from tests.service.readers.files import cells, damaged_copies, outcomes, read

RECORDS = np.array(
    [(1.5, "b", True, "1970-01-03"), (np.nan, "", False, "NaT")],
    dtype=[("v", ">f4"), ("well", "U2"), ("live", "?"), ("day", "M8[s]")],
)


def npy(array):
    np.save(buffer := io.BytesIO(), array)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("array", "expected"),
    [
        (np.array([1.5, 2], np.float16), {"x": [1.5, 2]}),
        (np.array([[1, 2], [3, 2**60 + 1]]), {"x1": [1, 3], "x2": [2, 2**60 + 1]}),
        (np.array([[1, 2], [3, 4]], ">f8", order="F"), {"x1": [1, 3], "x2": [2, 4]}),
        (RECORDS, {"v": [1.5, None], "well": ["b", None], "live": ["true", "false"], "day": [2, None]}),
    ],
)
def test_vectors_matrices_and_records(tmp_path, array, expected):
    assert cells(read(tmp_path, npy(array))) == expected


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (npy(np.array([{}, 1], dtype=object)), "Python objects"),
        (npy(np.zeros(9))[:-1], "damaged"),
        (npy(np.zeros((2, 2, 2))), "shape"),
        (npy(np.zeros(2, complex)), "complex"),
        (npy(np.zeros((0, 2))), "no rows"),
        (npy(np.zeros((1, 5000))), "limit is 4,096"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_cause(tmp_path, content, words):
    with pytest.raises(InputError, match=words):
        read(tmp_path, content)


def test_damaged_files_are_read_or_refused(tmp_path):
    copies = damaged_copies(npy(RECORDS), 500, 0, b"0129(),'[]<fUM- \xff")
    assert outcomes(tmp_path, copies) == {"read", "refused"}
