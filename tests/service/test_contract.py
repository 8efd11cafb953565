"""openapi.yaml says what the code does."""

import dataclasses
import inspect
from pathlib import Path
from typing import get_type_hints

import jsonschema
import pytest
import yaml

from service.schemas.batches import BatchQuerySchema
from service.schemas.datasets import UploadQuerySchema
from service.schemas.estimates import RequestSchema, ResultSchema, example_result
from service.schemas.kinds import load_schemas
from worker.kinds import KIND_NAMES, load_kind

TEXT = (Path(__file__).parents[2] / "openapi.yaml").read_text()
CONTRACT = yaml.safe_load(TEXT)


def validate(document, schema):
    jsonschema.validate(
        document, {"$ref": f"#/components/schemas/{schema}", "components": CONTRACT["components"]}
    )


def rounded(value):
    if isinstance(value, list):
        return list(map(rounded, value))
    if isinstance(value, dict):
        return {name: rounded(item) for name, item in value.items()}
    return float(f"{value:.4g}") if isinstance(value, float) else value


def test_the_file_has_not_drifted_from_the_schemas(http):
    served = http.request("GET", "/openapi.yaml").data.decode()
    assert served == TEXT, "Run: python -m service.contract > openapi.yaml"


@pytest.mark.parametrize("kind", KIND_NAMES)
def test_fields_are_named_as_the_keywords_and_attributes_of_the_core(kind):
    estimate, schemas = load_kind(kind).estimate, load_schemas(kind)
    attributes = {field.name for field in dataclasses.fields(get_type_hints(estimate)["return"])}
    assert schemas.Request().fields.keys() - RequestSchema._declared_fields == set(
        inspect.signature(estimate).parameters
    )
    assert schemas.Result().fields.keys() == attributes | ResultSchema().fields.keys() | {"kind"}


@pytest.mark.parametrize("kind", KIND_NAMES)
def test_the_example_request_gives_the_example_result(http, kind):
    schemas = load_schemas(kind)
    result = http.run(kind, schemas.EXAMPLE)
    example = example_result(kind, schemas.EXAMPLE_RESULT)
    validate(schemas.EXAMPLE, schemas.Request.__name__)
    validate(result, schemas.Result.__name__)
    validate(example, schemas.Result.__name__)
    assert rounded({name: result[name] for name in schemas.EXAMPLE_RESULT}) == schemas.EXAMPLE_RESULT


def test_every_operation_is_described_and_every_error_has_an_example():
    operations = [
        one for path in CONTRACT["paths"].values() for name, one in path.items() if name != "parameters"
    ]
    assert len({operation["operationId"] for operation in operations if operation["summary"]}) == len(
        operations
    )
    for response in CONTRACT["components"]["responses"].values():
        validate(response["content"]["application/problem+json"]["example"], "Problem")


@pytest.mark.parametrize(
    ("method", "path", "query", "header"),
    [
        ("post", "/v1/datasets", UploadQuerySchema, "Idempotency-Key"),
        ("get", "/v1/batches/{batch_id}", BatchQuerySchema, "Prefer"),
    ],
)
def test_an_operation_lists_its_query_beside_its_headers(method, path, query, header):
    names = {parameter["name"] for parameter in CONTRACT["paths"][path][method]["parameters"]}
    assert names == {*query().fields, header}
