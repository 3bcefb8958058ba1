import json

import pytest

from tests.support.builders import compared, found

BEFORE = [
    ("find", {"id": 7}),
    ("stock", {}),
    ("policy", {}),
    ("refund", {"amount": 40}),
    ("mail", {}),
]
AFTER = [
    ("find", {"id": 7}),
    ("policy", {}),
    ("stock", {}),
    ("refund", {"amount": 45}),
    ("log", {}),
    ("mail", {}),
]


def bare(calls, run=0):
    return json.dumps([{"name": name, "args": args} for name, args in calls])


def agentdelta(calls, run):
    nodes = [
        {"type": "node", "id": f"{run}{n}", "step": n, "node_type": kind, "content": content}
        for n, (name, args) in enumerate(calls)
        for kind, content in (("tool_call", f"{name}({json.dumps(args)})"), ("tool_return", "ok"))
    ]
    return "\n".join(map(json.dumps, [{"type": "trace_meta", "run_id": run}, *nodes]))


LAYOUTS = {
    "agentsnap": lambda calls, run: json.dumps(
        {
            "recorded_at": run,
            "trace": [
                {"type": "tool_call", "step": n, "name": name, "args": args}
                for n, (name, args) in enumerate(calls)
            ],
        }
    ),
    "agentsnap for JavaScript": lambda calls, run: json.dumps(
        {
            "fingerprint": {"node": run},
            "tools": [{"name": name, "args": args, "result_hash": run} for name, args in calls],
        }
    ),
    "agentsnap for Rust": lambda calls, run: json.dumps(
        {
            "name": "x",
            "calls": [
                *({"kind": "tool", "name": name, "input": args} for name, args in calls),
                {"kind": "llm", "name": "m", "input": "", "output": run},
            ],
        }
    ),
    "a bare array": bare,
    "agentprdiff": lambda calls, run: json.dumps(
        {
            "run_id": run,
            "total_latency_ms": len(calls),
            "tool_calls": [{"name": name, "arguments": args} for name, args in calls],
        }
    ),
    "agentdelta": agentdelta,
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_swap_an_insertion_and_an_amount_are_three_findings_and_nothing_else(layout):
    findings = compared(LAYOUTS[layout](BEFORE, "a"), LAYOUTS[layout](AFTER, "b")).findings
    assert [finding.kind for finding in findings] == [
        "call_moved",
        "argument_changed",
        "call_added",
    ]
    assert findings[1].message == "40 → 45"


def test_a_long_argument_gets_the_char_offset_diff():
    old, new = (
        bare([("mail", {"body": "Dear customer,\n" + word})]) for word in ("sorry", "story")
    )
    (finding,) = compared(old, new).findings
    assert finding.kind == "argument_changed"
    assert finding.details["offset"] == 16


def test_a_run_that_stops_calling_tools_shows_each_lost_call():
    assert found(bare(BEFORE[:2]), "[]") == [
        ("call_removed", "call 1 (find)"),
        ("call_removed", "call 2 (stock)"),
    ]


def test_only_the_named_tools_are_compared():
    assert found(bare(BEFORE), bare(AFTER), only_tools=["refund"]) == [
        ("argument_changed", "call 1 (refund), amount")
    ]


@pytest.mark.parametrize("mask", [{"mask_paths": ["$..key"]}, {"mask_patterns": [r"k-\d+"]}])
def test_masks_hide_an_argument_and_nothing_beside_it(mask):
    old, new = (
        bare([("pay", {"key": key, "amount": amount})])
        for key, amount in (("k-1", 40), ("k-22", 45))
    )
    assert found(old, new, **mask) == [("argument_changed", "call 1 (pay), amount")]


def test_evaluation_cases_are_not_taken_for_calls_whose_output_would_be_hidden():
    old, new = (
        json.dumps([{"name": "case", "input": "q", "output": word}]) for word in ("always", "never")
    )
    assert found(old, new) == [("text_changed", "text")]


def run_with(path, value):
    for key in reversed(path.split(".")):
        value = {key.removesuffix("[]"): [value] if key.endswith("[]") else value}
    return json.dumps({"recorded_at": "noon", "tool_calls": [{"name": "a", "args": {}}]} | value)


@pytest.mark.parametrize(
    "path",
    [
        "prompt.id",
        "prompt.version",
        "model.id",
        "llm.temperature",
        "cost_limit",
        "settings.response.format",
        "llm_calls[].prompt.version",
    ],
)
def test_a_setting_is_not_hidden_for_its_name(path):
    assert [kind for kind, _ in found(run_with(path, 1), run_with(path, 2))] == ["context_changed"]


@pytest.mark.parametrize(
    "path",
    ["id", "cost_usd", "usage.prompt_tokens", "llm_calls[].id", "llm_calls[].response.text"],
)
def test_what_a_run_produced_stays_hidden(path):
    assert found(run_with(path, 1), run_with(path, 2)) == []
