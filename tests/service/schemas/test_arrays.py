import base64

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from marshmallow import ValidationError

from service.schemas.arrays import Labels, Numbers
from service.schemas.fields import problem_of

NUMBER = st.floats(allow_nan=False, allow_infinity=False) | st.integers(-(2**53), 2**53)


def fault(field, value):
    with pytest.raises(ValidationError) as caught:
        field.deserialize(value)
    [error] = problem_of(caught.value.messages).errors
    return error


def packed(values, shape):
    return {"float64": base64.b64encode(np.array(values, "<f8").tobytes()).decode(), "shape": shape}


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.lists(NUMBER, min_size=3, max_size=3), min_size=1))
def test_lists_rows_and_bytes_give_the_same_numbers(rows):
    field = Numbers(rows=True)
    assert field.deserialize(rows).tolist() == rows
    assert field.deserialize(rows[0]).tolist() == rows[0]
    assert field.deserialize(packed(rows, [len(rows), 3])).tolist() == rows


@pytest.mark.parametrize("stranger", [None, True, "1.5", [1], {}, [[[]]]])
def test_what_is_no_number_is_pointed_at(stranger):
    assert fault(Numbers(rows=True), [1, 2.5, stranger])[0] == "/2"
    assert fault(Numbers(rows=True), [[1, 2], [3, stranger]])[0] == "/1"


@pytest.mark.parametrize(
    ("value", "pointer", "named"),
    [
        ([], "", "at least one"),
        ([[]], "", "from 1 to"),
        ([[1, 2], [3]], "/1", "row of 2"),
        (packed([1, 2], [3]), "/shape", "16 bytes"),
        (packed([1, np.nan], [2]), "/float64", "Row 1"),
        ({"float64": "é", "shape": [1]}, "/float64", "Base64"),
    ],
)
def test_a_misshapen_array_is_refused_with_the_cause(value, pointer, named):
    found, detail = fault(Numbers(rows=True), value)
    assert found == pointer
    assert named in detail


@pytest.mark.parametrize("labels", [[1, True], ["1", 1], [None], ["a", "a\0"], [2**63 + 1, 2**63, -1]])
def test_labels_that_an_array_would_merge_or_retype_are_refused(labels):
    with pytest.raises(ValidationError):
        Labels().deserialize(labels)
