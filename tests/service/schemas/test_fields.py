import pytest

from service.schemas.kinds import request_schema


@pytest.mark.parametrize("bounds", [[0, None], [None, 9], [None, None], [[None, 9], [0, None]]])
def test_either_end_of_the_bounds_may_be_null(bounds):
    assert request_schema("density").load({"x": "a", "bounds": bounds})["bounds"] == bounds


@pytest.mark.parametrize("field", ["x", "bandwidth", "compensate"])
def test_a_list_that_starts_with_null_is_otherwise_refused(field):
    assert request_schema("density").validate({"x": "a", field: [None, 1]}).keys() == {field}
