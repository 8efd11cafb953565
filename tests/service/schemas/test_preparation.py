from dataclasses import fields

import pytest
from marshmallow import ValidationError

from service.readers.options import Options
from service.schemas.preparation import PreparationSchema, ReadOptionsSchema


def test_every_reading_option_is_in_the_schema():
    assert list(ReadOptionsSchema().fields) == [option.name for option in fields(Options)]


def test_every_example_loads():
    for name, field in PreparationSchema().fields.items():
        for example in field.metadata["examples"]:
            assert PreparationSchema().validate({name: example}) == {}


def test_transforms_load_with_their_defaults_even_for_a_column_named_kind():
    full = {"kind": "arcsinh", "cofactor": 150}
    load = PreparationSchema().load
    assert load({"transform": {"kind": "arcsinh"}}) == {"transform": full}
    assert load({"transform": {"kind": {"kind": "arcsinh"}}}) == {"transform": {"kind": full}}


@pytest.mark.parametrize(
    ("request_", "words"),
    [
        ({"transform": "log10"}, "Give an object"),
        ({"transform": {"kind": "log10", "cofactor": 5}}, "log10 has no"),
        ({"transform": {"CD4": {"kind": "logicle", "w": 3}}}, "CD4.*at most m / 2"),
        ({"transform": {"kind": "logicle", "a": -1}}, "from -w"),
        ({"compensate": 1}, "Give true"),
        ({"compensate": [[1, 0], [0]]}, "each needs 2"),
        ({"compensate": [[100, 3], [2, 100]]}, "percent"),
        ({"compensate": {"columns": ["a"], "matrix": [[1, 0], [0, 1]]}}, "one column for each"),
        ({"where": [{"column": "a"}]}, "Give `column` with"),
        ({"where": [{"column": "a", "min": 1, "values": [1]}]}, "Give `column` with"),
        ({"where": [{"columns": ["a", "b"], "polygon": [[0, 0], [1, 1]]}]}, "from 3"),
    ],
)
def test_refusals_name_the_cause(request_, words):
    with pytest.raises(ValidationError, match=words):
        PreparationSchema().load(request_)
