"""Seeded fuzzing of every reader, and of the API from its own OpenAPI description."""

import json
import random
from contextlib import suppress
from dataclasses import astuple

import pytest
import schemathesis
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from fixtures_app.panes.layout import Panes
from fixtures_app.panes.options import Options
from promptreview import formats
from promptreview.compare.fixtures import lanes_of
from promptreview.compare.other_fields import ONLY_LAYOUT
from promptreview.hygiene import advice_on, recorded_at
from promptreview.reporting.describe import describe
from tests.app.test_routes import API_ROUTES
from tests.compare import test_calls
from tests.compare.http import test_requests
from tests.formats import test_answers, test_cassettes, test_files
from tests.support import recordings
from tests.support.builders import EFFORT, answer, answering, asking, compared, events, prompt
from tests.support.repository import EXAMPLE

BODIES = [
    events({"type": "a", "delta": {"type": "t", "text": "x"}}, {"choices": [{"delta": {}}]}),
    test_cassettes.frame("start", {"bytes": "e30=", "p": "a"}) * 2,
    '--b\r\nContent-Disposition: form-data; name="f"; filename="x"\r\n\r\nv\r\n--b--',
    '{"a": 1}\n{"a": 2}',
    test_cassettes.PACKED,
]
CAPTURED = {
    "endpoint": "POST example.com/v1/chat?a=1",
    "headers": {"openai-beta": "v2"},
    "body": {"model": "m", "messages": [{"role": "user", "content": {"$text": ["a", "b"]}}]},
}
SEEDS = [
    *test_cassettes.LAYOUTS.values(),
    *(layout() for layout in recordings.LAYOUTS.values()),
    *map(recordings.streaming, recordings.CHUNKED.values()),
    recordings.httprr(chunked=True),
    *(form(recordings.EVENTS) for form in test_answers.STREAM_FORMS.values()),
    json.dumps(answer()),
    *(layout(test_calls.BEFORE, "a") for layout in test_calls.LAYOUTS.values()),
    *(asking(dialect("system")) for dialect in test_requests.DIALECTS.values()),
    *map(answering, BODIES),
    test_requests.conversation("Let me look that up.", "call_1"),
    test_files.AMBER,
    test_files.JEST,
    prompt({"a": "one", "b": "two"}),
    json.dumps({"promptreview": 1, "test": "t.py::t", "requests": [CAPTURED, {"body": "Text"}]}),
    min(EXAMPLE.glob("fixtures/*/*")).read_bytes(),
]
SEEDS = [seed.encode() if isinstance(seed, str) else seed for seed in SEEDS]
ODD_VALUES = [
    None,
    True,
    0,
    -1.5,
    "",
    "x",
    "\ud83d",
    [],
    [None],
    [[]],
    [{}],
    {},
    {"type": []},
    {"role": {}},
    {"$text": [1]},
    {"name": "f"},
    answer(),
]


def mutate_bytes(data, chance):
    for _ in range(chance.randint(1, 3)):
        at, source = chance.randrange(len(data) + 1), chance.randrange(len(data) + 1)
        piece = chance.choice(
            [
                b"",
                chance.randbytes(1),
                data[source : source + 20],
                chance.choice(b'"{}[]:,\n -&*!%\\').to_bytes(),
            ]
        )
        data = data[:at] + piece + data[at + chance.choice([0, 1, 9]) :]
    return data


def mutate_value(value, chance):
    if (
        isinstance(value, str)
        and value.startswith('{"')
        and value.count("\n") == 0
        and chance.random() < 0.9
    ):
        with suppress(ValueError):  # It may be a piece of JSON.
            return json.dumps(mutate_value(json.loads(value), chance))
    if not value or not isinstance(value, dict | list) or chance.random() < 0.12:
        return chance.choice(ODD_VALUES)
    copy = value.copy()
    key = chance.choice(list(copy) if isinstance(copy, dict) else range(len(copy)))
    if chance.random() < 0.1:
        del copy[key]
    else:
        copy[key] = mutate_value(copy[key], chance)
    return copy


def values_of(document):
    return json.dumps(astuple(document), sort_keys=True, default=repr)


def check(old, new):
    """Nothing raises, and "only the layout" is said only of files that hold the same values."""
    for result in (
        compared(old, new),
        compared(new, old),
        compared(None, new),
        compared(old, new, mask_paths=["$..id"], mask_patterns=[r"\d+"]),
    ):
        if not result.findings and all(each.reason == ONLY_LAYOUT for each in result.hidden):
            assert values_of(result.old) == values_of(result.new)
        json.dumps([(each.as_json(), describe(each)) for each in result.findings])
        for line in Panes(result.sections, Options()).page.lines:
            (line.old_html + line.new_html).encode()
    document = formats.read(new)
    lanes_of(document), list(advice_on(document)), recorded_at(document)


@pytest.mark.parametrize("number", range(len(SEEDS)))
def test_a_mutated_file_is_read_and_compared_without_error(number):
    chance, seed = random.Random(number), SEEDS[number]
    try:
        value = yaml.safe_load(seed)
    except yaml.YAMLError:
        value = None
    for _ in range(15 * EFFORT):
        check(seed, mutate_bytes(seed, chance))
        if value:
            mutated = mutate_value(value, chance)
            check(
                seed,
                (
                    json.dumps(mutated, default=repr)
                    if seed[:1] in b"{["
                    else yaml.safe_dump(mutated)
                ).encode(),
            )


@pytest.mark.parametrize("body", BODIES)
def test_a_mutated_body_is_read_and_compared_without_error(body):
    chance, data = random.Random(1), body.encode() if isinstance(body, str) else body
    for wrap in (asking, answering) * 20 * EFFORT:
        check(wrap(data).encode(), wrap(mutate_bytes(data, chance)).encode())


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

    @settings(max_examples=100 * EFFORT)
    @given(st.one_of(strategies))
    def send(case):
        checks = [not_a_server_error, status_code_conformance, response_schema_conformance]
        case.call_and_validate(base_url=server.url, headers=headers, checks=checks)

    send()
