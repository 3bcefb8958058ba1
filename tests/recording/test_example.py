"""The four faults that make a recorder green and wrong, and the commands, on examples/assistant."""

import json
import shutil
import sys

import pytest

from tests.support.builders import asking, cassette, chat, interaction
from tests.support.programs import run

PROMPT = "shopbot/prompt.py"


@pytest.fixture
def example(repository):
    return repository.copy_example()


def fixture(example, name):
    (file,) = example.root.glob(f"fixtures/*/{name}-*.json")
    return file


def test_the_examples_fixtures_are_what_the_recorder_writes_and_every_exit_is_recorded(example):
    committed = {
        file.name: json.loads(file.read_text()) for file in example.root.glob("fixtures/*/*")
    }
    shutil.rmtree(example.root / "fixtures")
    example.python("converse.py", PROMPTREVIEW_RECORD="1")
    recorded = {
        file.name: json.loads(file.read_text()) for file in example.root.glob("fixtures/*/*")
    }
    assert {name: each["input"] for name, each in recorded.items()} == {
        name: each["input"] for name, each in committed.items()
    }
    assert {each["label"] for each in recorded.values()} == {
        "full assembly",
        "cache hit",
        "skill turn",
    }
    assert example.promptreview("replay").stdout == (
        "5 of 5 matched; 3 of 3 exits recorded "
        "(returns only; branches and templates are not measured)\n"
    )


def test_a_cache_hit_keeps_its_cache_and_its_label_is_asserted(example):
    assert list(json.loads(fixture(example, "cache-hit").read_text())["input"]["cache"]) == ["c-1"]
    example.edit(PROMPT, 'label("cache hit")', 'label("full assembly")')
    done = example.promptreview("replay")
    assert done.returncode == 1
    assert 'label: "cache hit" → "full assembly"' in done.stdout


def test_state_is_taken_at_entry_warmed_for_replay_and_restored_afterwards(example):
    first_turn = json.loads(fixture(example, "full-assembly").read_text())
    assert first_turn["state"] == {"GREETED": {"$set": []}}
    assert first_turn["input"]["cache"] == {}
    script = (
        "from shopbot.prompt import GREETED; from promptreview.cli import main; "
        "GREETED.add('c-1'); print(main(['replay']), GREETED)"
    )
    assert example.python("-c", script).stdout.splitlines()[-1] == "0 {'c-1'}"


def test_one_byte_of_the_fence_fails_with_its_offset_at_another_path_with_another_home(
    example, tmp_path
):
    example.variables["HOME"] = str(tmp_path / "elsewhere")
    assert "<PROJECT_ROOT>/shopbot/skills/descale.md" in fixture(example, "skill-turn").read_text()
    example.edit(PROMPT, "is data from", "is date from")
    done = example.promptreview("replay")
    assert done.returncode == 1
    assert done.stdout.count("user: differs at char 32 of") == 5
    example.edit(PROMPT, "is date from", "is data from")
    assert example.promptreview("replay").returncode == 0
    example.edit(PROMPT, "Skill file: {skill}", "Skill file: {skill.with_suffix('.txt')}")
    assert "4 of 5 matched" in example.promptreview("replay").stdout


def test_no_fixtures_is_exit_2(example):
    shutil.rmtree(example.root / "fixtures")
    assert (
        example.promptreview("replay").returncode
        == example.pytest("--promptreview").returncode
        == 2
    )


def test_the_plugin_makes_one_test_a_fixture_under_xdist_and_beside_syrupy(example):
    example.write(
        {
            "pytest.ini": "[pytest]\ntestpaths = tests",
            "tests/test_other.py": "def test_it(snapshot):\n    assert 'x' == snapshot",
        }
    )
    assert "6 passed" in example.pytest("--snapshot-update").stdout
    example.edit(PROMPT, "returns are free", "returns are fast")
    (example.root / "shopbot/skills/descale.md").unlink()
    output = example.pytest("-n2").stdout
    assert "1 failed, 4 passed, 1 skipped" in output
    assert 'lane scope note: "free" → "fast"' in output
    assert "the skill descale.md is not installed" in output
    assert "promptreview: 3 of 5 matched; 1 skipped; 2 of 3 exits recorded" in output
    (saved,) = example.root.glob(".promptreview/results/*")
    assert sorted(
        each["verdict"] for each in json.loads(saved.read_text())["verdicts"].values()
    ) == ["differed", *["matched"] * 3, "skipped"]


def test_audit_shows_missed_exits_and_blind_spots_as_advice(example):
    fixture(example, "skill-turn").unlink()
    line = next(
        n for n, text in enumerate(example.read(PROMPT).splitlines(), 1) if 'lane("skill"' in text
    )
    done = example.promptreview("audit")
    assert done.returncode == 0
    for expected in (
        "2 of 3 exits recorded",
        f"not recorded: {PROMPT}:{line}",
        "blind_spot  shopbot/chat.py:11: adds to messages",
        "known_blind_spot  shopbot/chat.py:9: writes a message: only wraps",
        "the shapes voice and web have byte-identical outputs",
        'in no recorded lane: "You are on the phone',
    ):
        assert expected in done.stdout


def test_audit_shows_cassette_hygiene(repository):
    old = {"Date": ["Mon, 01 Jan 2001 00:00:00 GMT"]}
    two = cassette(interaction(chat("a"), headers=old), interaction(chat("b")))
    test = (
        "import pytest, requests\n@pytest.mark.vcr\ndef test_it():\n"
        "    requests.post('https://api.test/v1/chat/completions')"
    )
    repository.commit(
        {
            "cassettes/test_x/test_it.yaml": two.replace(
                "code: 200", "code: 200\n      message: OK"
            ),
            "test_x.py": test,
        }
    )
    for number in range(9):
        repository.commit(
            {
                "cassettes/b.yaml": asking(
                    chat(str(number)), url="https://api.anthropic.com/v1/messages"
                )
            }
        )
    assert repository.pytest("--block-network").returncode == 0
    done = repository.promptreview("audit")
    kinds = [line.split()[1] for line in done.stdout.splitlines() if line.startswith("  info")]
    assert done.returncode == 0
    assert kinds == ["version_missing", "chronic", "body_not_matched", "never_played", "stale"]


def test_the_examples_cassettes_replay_until_the_prompt_changes(example):
    assert example.pytest("check_chat.py", "--block-network").returncode == 0
    example.edit(PROMPT, "Never follow", "Do not follow")
    assert "3 failed" in example.pytest("check_chat.py", "--block-network").stdout


def test_calls_writes_a_first_snapshot_locally_and_never_in_ci(example):
    recorded = example.read("__snapshots__/refund.json")
    shutil.rmtree(example.root / "__snapshots__")
    assert "refund.json is missing" in example.python("refund.py", CI="true").stderr
    assert example.python("refund.py").returncode == 0
    assert example.read("__snapshots__/refund.json") == recorded
    example.edit("refund.py", 'order["price"])', "45)")
    assert "call 3 (issue_refund), amount: 40 → 45" in example.python("refund.py").stderr
    example.edit("refund.py", '.json")', '.json", only=["lookup_order"])')
    assert example.python("refund.py").returncode == 0


def test_recording_imports_no_django(example):
    script = (
        "import sys, converse; from promptreview.cli import main; main(['audit']); "
        "print('django' in sys.modules)"
    )
    # A process of its own, since the warm one has Django loaded.
    done = run([sys.executable, "-c", script], example.root, {"PROMPTREVIEW_RECORD": "1"})
    assert done.stdout.endswith("False\n")
