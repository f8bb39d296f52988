"""Schemathesis makes requests from the OpenAPI document, and holds the answers against it."""

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis import GenerationMode
from schemathesis.specs.openapi.checks import positive_data_acceptance

from photojury_app.api.server import create_app
from tests.support.community import Community


@pytest.fixture(scope="module")
def operations(tmp_path_factory):
    site = Community(tmp_path_factory.mktemp("site"), token="a-token", quota=19_000)
    site.populate()
    document = schemathesis.openapi.from_asgi("/openapi.json", create_app(site.service))
    document.validate()
    document.config.generation.update(with_security_parameters=False)
    yield [result.ok() for result in document.get_all_operations()]
    site.close()


@pytest.mark.parametrize("mode", GenerationMode)
def test_the_api_keeps_to_its_document(operations, mode):
    called = set()
    for operation in operations:
        takes_input = operation.body or operation.query or operation.path_parameters
        if mode is GenerationMode.NEGATIVE and not takes_input:
            continue

        @given(operation.as_strategy(generation_mode=mode))
        @settings(
            max_examples=12,
            derandomize=True,
            deadline=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        def call(case):
            # A well-formed event may still be off the scale or outside the roots.
            case.call_and_validate(
                headers={"Authorization": "Bearer a-token"},
                excluded_checks=[positive_data_acceptance],
            )
            called.add(case.operation.label)

        call()
    assert {"POST /v1/events", "POST /v1/rank", "GET /v1/front-page"} <= called
