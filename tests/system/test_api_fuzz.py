"""Seeded fuzzing of the API, from its own OpenAPI description."""

import schemathesis
from hypothesis import given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from tests.app.test_routes import API_ROUTES
from tests.support.builders import EFFORT


def test_the_api_keeps_to_its_description_whatever_it_is_sent(server):
    headers = {"Authorization": f"Bearer {server.create_project('fuzzed')['PROMPTREVIEW_TOKEN']}"}
    # The first four bytes of a zstd frame, or none, and then anything.
    frames = st.builds(bytes.__add__, st.sampled_from([b"\x28\xb5\x2f\xfd", b""]), st.binary())
    schemathesis.openapi.media_type("application/zstd", frames)
    schema = schemathesis.openapi.from_dict(
        server.admin().get(f"{server.url}/api/v1/openapi.json").json()
    )
    operations = [result.ok() for result in schema.get_all_operations()]
    strategies = [
        each.as_strategy(generation_mode=mode)
        for each in operations
        for mode in schemathesis.GenerationMode
    ]
    assert len(operations) == len(API_ROUTES)

    @settings(max_examples=50 * EFFORT)
    @given(st.one_of(strategies))
    def send(case):
        checks = [not_a_server_error, status_code_conformance, response_schema_conformance]
        case.call_and_validate(base_url=server.url, headers=headers, checks=checks)

    send()
