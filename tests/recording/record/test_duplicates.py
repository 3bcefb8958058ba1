"""The clock and random ids make no duplicates, and hide no other turn."""

import uuid
from datetime import UTC, datetime, timedelta

import pytest

CLOCK = """
TEXT, WAY = "It is ", False
@record
def build():
    now = promptreview.given("now", lambda: NOW)
    closed = getattr(now, "hour", 0) > 18
    if WAY:
        promptreview.label("closed" if closed else "open")
    return f"{TEXT}{now}." + " We are closed." * closed
"""
MORNING = datetime(2026, 3, 30, 9, 5, 1, 123456, tzinfo=UTC)
MORNINGS = [MORNING + timedelta(days, 61 * days, days) for days in range(5)]


@pytest.mark.parametrize(
    "spelled",
    [
        lambda now: now,
        datetime.date,
        datetime.isoformat,
        datetime.timestamp,
        lambda now: int(now.timestamp() * 1000),
        lambda now: f"{now:%H:%M}",
        lambda now: f"{now:%A, %d %B %Y at %I:%M %p %Z}",
        lambda now: {
            "id": uuid.uuid4(),
            "created": now,
            "age": now - datetime(2020, 1, 1, tzinfo=UTC),
        },
    ],
)
def test_the_clock_makes_one_recording_and_leaves_it_alone(product, new_process, spelled):
    module, contents = product.load(CLOCK), set()
    for module.NOW in map(spelled, MORNINGS):
        module.build()
        contents |= {file.read_bytes() for file in product.files}
        new_process()
    assert len(contents) == 1
    assert product.verdicts() == ["matched"]


@pytest.mark.parametrize(
    "results",
    [(3, 4), ("room 2021", "room 2022"), ({"due": "2026-01-02"}, {"due": "2026-01-03"})],
)
def test_numbers_and_dates_in_data_are_not_taken_for_the_clock(product, results):
    module = product.load(CLOCK)
    for module.NOW in results:
        module.build()
    assert len(product.files) == 2


def test_a_branch_that_the_clock_takes_is_another_turn(product):
    module = product.load(CLOCK)
    for module.NOW in (*MORNINGS, MORNING.replace(hour=20), MORNING.replace(hour=21)):
        module.build()
    assert product.verdicts() == ["matched"] * 2


def test_a_labelled_branch_is_kept_when_a_later_process_takes_another(product, new_process):
    module = product.load(CLOCK)
    module.WAY = True
    for module.NOW in (MORNING, MORNING.replace(hour=20)):
        module.build()
        new_process()
    assert product.verdicts() == ["matched"] * 2


def test_a_time_that_a_test_chose_is_never_overwritten_by_another(product, new_process):
    module = product.load(CLOCK)
    for hour in (9, 20):
        module.NOW = MORNING.replace(hour=hour, microsecond=0)
        module.build()
        new_process()
    assert product.verdicts() == ["matched"] * 2


def test_recording_after_an_edit_rewrites_the_same_file(product, new_process):
    module = product.load(CLOCK)
    module.NOW = MORNINGS[0]
    module.build()
    before = product.files
    new_process()
    module.TEXT, module.NOW = "The time is ", MORNINGS[1]
    module.build()
    assert product.files == before
    assert product.verdicts() == ["matched"]


@pytest.mark.parametrize(("key", "turns"), [("request_id", 1), ("traceId", 1), ("order_id", 3)])
def test_among_arguments_only_the_ids_of_a_run_are_chance(product, key, turns):
    module = product.load("@record\ndef build(context):\n    return str(context)")
    for _ in range(3):
        module.build({key: uuid.uuid4().hex})
    assert product.verdicts() == ["matched"] * turns


CHANNEL = """
@record
def build(question, channel="web"):
    return question
"""


@pytest.mark.parametrize(("channel", "files"), [("web", 1), ("mail", 2)])
def test_passing_a_parameter_is_a_new_turn_unless_it_is_the_default(product, channel, files):
    module = product.load(CHANNEL)
    module.build("Hello")
    module.build("Hello", channel)
    assert len(product.files) == files


def test_leaving_a_parameter_out_is_recorded_because_it_pins_the_default(product):
    module = product.load(CHANNEL)
    module.build("Hello", "web")
    module.build("Hello")
    assert len(product.files) == 2


GROWING = """
import dataclasses, typing, pydantic
{}
    name: str
    {}
@record
def build(customers):
    return "Hello " + customers[0].name + {}
"""
DATACLASS = "@dataclasses.dataclass\nclass Customer:"


@pytest.fixture
def record_customers(product, new_process):
    def record(kind, field="", tail="''", **more):
        new_process()
        module = product.restart(GROWING.format(kind, field, tail))
        for name in "abc":
            module.build([module.Customer(name=name, **more)])
        return {file.name: file.read_text() for file in product.files}

    return record


@pytest.mark.parametrize(
    ("kind", "field"),
    [
        (DATACLASS, "tier: str = 'free'"),
        (DATACLASS, "tags: list = dataclasses.field(default_factory=list)"),
        ("class Customer(typing.NamedTuple):", "tier: tuple = (1, 2)"),
        ("class Customer(pydantic.BaseModel):", "tier: str | None = None"),
    ],
)
def test_a_new_field_with_a_default_changes_no_recording(record_customers, kind, field):
    before = record_customers(kind)
    assert len(before) == 3
    assert record_customers(kind, field) == before


def test_a_new_field_that_the_prompt_shows_rewrites_the_recordings(product, record_customers):
    record_customers(DATACLASS)
    after = record_customers(DATACLASS, "tier: str = 'free'", "customers[0].tier")
    assert len(after) == 3
    assert product.verdicts() == ["matched"] * 3


def test_a_new_field_with_another_value_than_its_default_is_another_turn(record_customers):
    record_customers(DATACLASS)
    assert len(record_customers(DATACLASS, "tier: int = 1", tier=True)) == 6
