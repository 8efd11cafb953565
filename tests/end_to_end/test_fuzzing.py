"""Schemathesis over the whole contract: no 500, and no answer outside the schema.

Made-up ids and data are nearly always refused at the door. So each request is also sent grounded: with the
id of something that exists, or as the contract's example with some of the made-up fields in it.
"""

import os
from operator import methodcaller
from pathlib import Path

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from tests.end_to_end.work import WAIT, make_things
from tests.processes import Service

CONTRACT = schemathesis.openapi.from_path(Path(__file__).parents[2] / "openapi.yaml")
OPERATIONS = [found.ok() for found in CONTRACT.get_all_operations()]
EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 20))  # For each operation. Raise it for a longer search.
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_headers_conformance,
    checks.response_schema_conformance,
]


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    """Made-up jobs may be huge, and need not be seen through."""
    limits = {"max_run_seconds": 1, "max_result_values": 100_000}
    with Service(tmp_path_factory.mktemp("service"), "--workers=1", **limits) as running:
        yield running


def ground(case, things, data):
    collection = case.path.removeprefix("/v1/").partition("/")[0]
    case.path_parameters = dict.fromkeys(case.path_parameters, things.get(collection))
    content = case.operation.definition.raw.get("requestBody", {}).get("content", {})
    if (example := content.get("application/json", {}).get("example")) and isinstance(case.body, dict):
        names = data.draw(st.sets(st.sampled_from(sorted(case.body)), max_size=2)) if case.body else ()
        case.body = example | {name: case.body[name] for name in names}
        case.headers = WAIT
    elif "application/octet-stream" in content:
        case.body, case.media_type = b"x,y\n1,a\n2.5,b\n", "application/octet-stream"


@pytest.mark.parametrize("operation", OPERATIONS, ids=lambda operation: operation.label)
def test_no_request_gives_a_fault_or_an_answer_outside_the_contract(service, operation):
    things = make_things(service.http)
    cases = st.one_of([operation.as_strategy(generation_mode=mode) for mode in GenerationMode])
    seen, grounded = len(service.logged(level="error")), set()
    call = methodcaller("call_and_validate", base_url=service.url, checks=CHECKS, timeout=90)

    @settings(
        max_examples=EXAMPLES,
        derandomize=True,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(cases, st.data())
    def send(case, data):
        call(case)
        ground(case, things, data)
        if (request := repr([case.query, case.body])) not in grounded:  # One drawing of a figure is enough.
            grounded.add(request)
            call(case)

    send()
    # A fault in a worker fails the job, and is no 500 of the request.
    assert [line for line in service.logged(level="error")[seen:] if line["logger"] == "worker.runner"] == []
