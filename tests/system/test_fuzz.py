"""Seeded fuzzing of every reader."""

import gzip
import json
import random
import re
from contextlib import suppress

import pytest
import yaml

from fixtures_app.panes.layout import Panes
from fixtures_app.panes.options import Options
from promptreview import formats
from promptreview.compare.fixtures import lanes_of
from promptreview.compare.other_fields import ONLY_LAYOUT, WRITTEN_OTHERWISE
from promptreview.hygiene import advice_on, recorded_at
from promptreview.reporting.describe import describe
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


def parsed(data):
    """By PyYAML, which also reads JSON. None for a file in another syntax."""
    with suppress(yaml.YAMLError):
        value = yaml.load(data, yaml.CSafeLoader)
        return value if isinstance(value, dict | list) else None


def written_like(seed, value):
    if seed[:1] in b"{[":
        return json.dumps(value, default=repr).encode()
    with suppress(UnicodeEncodeError):  # libyaml is quicker, but cannot write a lone surrogate.
        return yaml.dump(value, Dumper=yaml.CSafeDumper).encode()
    return yaml.safe_dump(value).encode()


def words_in(data):
    """In order, and without the product's readers, whose faults they should show."""

    def leaves(value):
        if isinstance(value, dict):
            value = [value[key] for key in sorted(value, key=str)]
        if isinstance(value, list):
            return "".join(map(leaves, value))
        if isinstance(value, bytes):
            is_packed = value.startswith(b"\x1f\x8b")
            return (gzip.decompress(value) if is_packed else value).decode(errors="replace")
        return "" if value is None else str(value)

    return "".join(re.findall(r"\w+", leaves(parsed(data) or data)))


def check(old, new):
    """Nothing raises, no difference goes unmentioned, and "only the layout" is true."""
    both = (
        compared(old, new),
        compared(new, old),
        compared(old, new, mask_paths=["$..id"], mask_patterns=[r"\d+"]),
    )
    for result in both:
        assert result.findings or result.hidden or old == new
        if not result.findings and {each.reason for each in result.hidden} == {ONLY_LAYOUT}:
            assert words_in(old) == words_in(new)
    for result in (*both, compared(None, new)):
        json.dumps([(each.as_json(), describe(each)) for each in result.findings])
        for line in Panes(result.sections, Options()).page.lines:
            (line.old_html + line.new_html).encode()
    document = formats.read(new)
    lanes_of(document), list(advice_on(document)), recorded_at(document)


@pytest.mark.parametrize("number", range(len(SEEDS)))
def test_a_mutated_file_is_read_and_compared_without_error(number):
    chance, seed = random.Random(number), SEEDS[number]
    value = parsed(seed)
    for _ in range(3 * EFFORT):
        check(seed, mutate_bytes(seed, chance))
        if value:
            check(seed, written_like(seed, mutate_value(value, chance)))


def with_a_new_word(value):
    """Each copy in which one value is replaced, or one mapping has another field."""
    if isinstance(value, dict):
        yield value | {"planted": "zebra"}
        for key, item in value.items():
            yield from (value | {key: each} for each in with_a_new_word(item))
    elif isinstance(value, list):
        for at, item in enumerate(value):
            yield from ([*value[:at], each, *value[at + 1 :]] for each in with_a_new_word(item))
    else:
        yield "zebra"


@pytest.mark.parametrize("number", [at for at, seed in enumerate(SEEDS) if parsed(seed)])
def test_no_reader_loses_a_value(number):
    seed = SEEDS[number]
    old = written_like(seed, parsed(seed))
    for value in with_a_new_word(parsed(seed)):
        result = compared(old, written_like(seed, value))
        reasons = {each.reason for each in result.hidden} - {ONLY_LAYOUT, WRITTEN_OTHERWISE}
        assert result.findings or reasons, value


@pytest.mark.parametrize("body", BODIES)
def test_a_mutated_body_is_read_and_compared_without_error(body):
    chance, data = random.Random(1), body.encode() if isinstance(body, str) else body
    for wrap in (asking, answering) * 5 * EFFORT:
        check(wrap(data).encode(), wrap(mutate_bytes(data, chance)).encode())
