import json
import sys

import pytest

from promptreview.config import Workspace
from promptreview.formats.prompt import checksum
from promptreview.recording.replay.coverage import coverage_of
from promptreview.recording.replay.replayer import Replayer
from tests.support.builders import compared

SIMPLE = "TEXT = 'Be brief.'\n@record\ndef build(value):\n    return lane('base', TEXT)\n"


def rewrite(file, change, reseal=False):
    fixture = json.loads(file.read_text())
    change(fixture)
    if reseal:
        fixture["checksum"] = checksum(fixture)
    file.write_text(json.dumps(fixture, sort_keys=True))


def test_a_failure_names_the_output_the_offset_and_the_next_command(product):
    module = product.load(SIMPLE)
    module.build(1)
    module.TEXT = "Be brief!"
    (outcome,) = product.replay()
    assert outcome.lines()[0] == "output: differs at char 8 of 9 (recorded 9)"
    assert "promptreview replay --update fixtures/" in outcome.lines()[-1]
    product.replay(update=True)
    assert product.verdicts() == ["matched"]


def test_a_lane_that_stops_firing_fails_though_no_byte_changed(product):
    module = product.load(SIMPLE)
    module.build(1)
    module.lane = lambda name, text: text
    assert [finding.kind for finding in product.replay()[0].findings] == ["lane_removed"]


def test_a_schema_whose_properties_change_places_fails(product):
    module = product.load(
        "KEYS = 'ab'\n@record\ndef build():\n"
        "    return {'schema': {'properties': dict.fromkeys(KEYS, {})}}"
    )
    module.build()
    module.KEYS = "ba"
    assert product.verdicts() == ["differed"]


def test_a_machine_lane_must_be_present_and_may_say_anything(product):
    module = product.load(
        "HOST = 'a'\n@record\ndef build():\n    return lane('host', HOST, machine=True) + '.'"
    )
    module.build()
    module.HOST = "a much longer name"
    assert product.verdicts() == ["matched"]
    module.HOST = ""
    assert product.verdicts() == ["differed"]


def test_a_missing_precondition_is_a_skip_with_its_reason(product):
    module = product.load(
        "HERE = True\n@record\ndef build():\n    promptreview.require(HERE, 'no index')\n"
        "    return 'x'"
    )
    module.build()
    module.HERE = False
    assert module.build() == "x"
    assert [(each.verdict, each.reason) for each in product.replay()] == [("skipped", "no index")]


def test_two_outputs_for_one_input_are_reported_with_the_place(product, caplog):
    module = product.load(
        "import itertools\nN = itertools.count()\n@record\ndef build():\n"
        "    return 'Turn ' + lane('counter', str(next(N)))"
    )
    module.build()
    module.build()
    assert "is nondeterministic" in caplog.text
    assert "two outputs. output, lane counter: differs at char 5" in product.verdicts()[0]


@pytest.mark.parametrize(
    "edit",
    [
        lambda f: f["input"].update(value=2),
        lambda f: f.pop("checksum"),
        lambda f: f["outputs"].update(output="Be nice."),
    ],
)
def test_an_edit_by_hand_fails_and_is_urgent_and_reformatting_is_neither(product, edit):
    product.load(SIMPLE).build(1)
    (file,) = product.files
    recorded = file.read_bytes()
    rewrite(file, lambda _: None)
    assert product.verdicts() == ["matched"]
    assert compared(recorded, file.read_bytes()).findings == []
    rewrite(file, edit)
    (outcome,) = product.replay()
    assert outcome.verdict == "error"
    assert outcome.reason[:11] == "hand_edited"
    assert "replay --update" in outcome.lines()[-1]
    assert ("hand_edited", "urgent") in [
        (f.kind, f.severity) for f in compared(recorded, file.read_bytes()).findings
    ]


@pytest.mark.parametrize(
    "attack",
    [
        lambda f: f.update(builder="trap:spring"),
        lambda f: f.update(builder=f["builder"].replace("build", "Trap")),
        lambda f: f["input"].update(value={"$object": "trap:Anything", "fields": {}}),
        lambda f: f["input"].update(value={"$enum": "trap:Anything", "value": 1}),
        lambda f: f["input"].update(
            value={"$object": f["builder"].replace("build", "Trap"), "fields": {}}
        ),
        lambda f: f["input"].update(
            value={"$enum": f["builder"].replace("build", "Trap"), "value": 1}
        ),
        lambda f: f["input"].update(value={"$defaultdict": [], "factory": "exit"}),
    ],
)
def test_a_fixture_cannot_make_replay_import_or_call_anything_else(product, attack):
    (product.root / "trap.py").write_text("open('sprung', 'w')")
    product.load(
        SIMPLE + "class Trap:\n    def __init__(self, *_, **__): open('sprung', 'w')"
    ).build(1)
    rewrite(product.files[0], attack, reseal=True)
    assert [outcome.verdict for outcome in product.replay()] == ["error"]
    assert not (product.root / "sprung").exists()
    assert "trap" not in sys.modules


def test_exits_are_counted_from_the_tree_and_observed_through_with_and_finally(product):
    module = product.load("""
        import contextlib
        @record
        def build(n):
            def helper():
                return "no exit of the builder"
            if n == 0: return "zero"
            with contextlib.nullcontext():
                if n == 1:
                    return (
                        "one"
                    )
            try:
                if n == 2:
                    return "two"
            finally:
                helper()
    """)

    def recorded():
        replayer = Replayer(Workspace.find())
        verdicts = [replayer.verdict(replayer.replay(file)) for file in product.files]
        return [
            each["recorded"]
            for each in coverage_of(Workspace.find(), replayer.builders, verdicts)["builders"][0][
                "exits"
            ]
        ]

    for count, argument in enumerate((0, 1, 2, 3), 1):
        module.build(argument)
        assert recorded() == [True] * count + [False] * (4 - count)
