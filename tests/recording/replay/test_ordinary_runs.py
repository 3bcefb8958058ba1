"""The command that CI usually runs gives a verdict on each fixture that we wrote."""

import pytest

from promptreview.results import ResultStore

APP = "import promptreview\n@promptreview.record\ndef build(name):\n    return 'Hi ' + name\n"
TESTS = """
import os, promptreview, pytest

if os.environ.get("SKIP") == "module":
    pytest.importorskip("not_installed")
pytestmark = pytest.mark.skipif(os.environ.get("SKIP") == "mark", reason="not today")

@pytest.fixture(autouse=True)
def skipping():
    if os.environ.get("SKIP") == "fixture":
        pytest.skip()

def test_prompt():
    promptreview.assert_prompt("Be brief.")

@pytest.mark.parametrize("tool", os.environ.get("TOOLS", "search").split())
def test_calls(tool):
    calls = promptreview.Calls()
    calls.add(tool)
    calls.assert_matches("__snapshots__/calls.json")
"""


@pytest.fixture
def recorded(repository):
    repository.write({"app.py": APP, "promptreview.toml": 'builders = ["app"]'})
    repository.write({"tests/test_a.py": "def test_a(): pass"})
    repository.python("-c", "import app; app.build('Ann')", PROMPTREVIEW_RECORD="1")
    return repository


def verdicts(repository):
    return [each.verdict for each in ResultStore(repository.root).load().verdicts.values()]


@pytest.mark.parametrize("arguments", [["tests"], ["tests", "."]])
def test_a_run_of_folders_replays_each_recorded_fixture_once(recorded, arguments):
    assert "2 passed" in recorded.pytest(*arguments).stdout
    assert verdicts(recorded) == ["matched"]


@pytest.mark.parametrize(
    "arguments",
    [["tests/test_a.py::test_a"], ["tests", "-ktest_a"]],
)
def test_a_run_of_chosen_tests_says_that_it_replayed_nothing(recorded, arguments):
    assert (
        "were not replayed. Next: run `promptreview replay`" in recorded.pytest(*arguments).stdout
    )
    assert verdicts(recorded) == []


def test_without_builders_the_summary_names_the_setting(recorded):
    recorded.write({"promptreview.toml": ""})
    said = recorded.pytest("tests").stdout
    assert "were not replayed. Next: name the modules" in said
    assert "`builders`" in said


@pytest.fixture
def pinned(recorded):
    recorded.write({"tests/test_a.py": TESTS})
    assert recorded.pytest("tests/test_a.py").returncode == 0
    for file in recorded.root.glob(".promptreview/results/*"):
        file.unlink()
    return recorded


@pytest.mark.parametrize("workers", ["-n0", "-n2"])
def test_recordings_captures_and_calls_all_get_a_verdict(pinned, workers):
    assert pinned.pytest("tests", workers, CI="true").returncode == 0
    assert verdicts(pinned) == ["matched"] * 3


@pytest.mark.parametrize(
    ("how", "workers"), [("mark", "-n0"), ("fixture", "-n0"), ("module", "-n0"), ("module", "-n2")]
)
def test_the_captured_fixture_of_a_skipped_test_is_skipped(pinned, how, workers):
    pinned.pytest("tests/test_a.py", workers, SKIP=how)
    assert verdicts(pinned) == ["skipped"]


@pytest.mark.parametrize(("mark", "verdict"), [("skip", "skipped"), ("skipif('1/0')", "error")])
def test_a_replay_that_is_kept_from_running_gets_a_verdict(recorded, mark, verdict):
    hook = "import pytest\ndef pytest_collection_modifyitems(items):\n"
    hook += f"    for item in items: item.add_marker(pytest.mark.{mark})"
    recorded.write({"conftest.py": hook})
    recorded.pytest("tests")
    assert verdicts(recorded) == [verdict]


def test_a_later_test_of_the_same_snapshot_does_not_erase_a_failure(pinned):
    pinned.pytest("-k", "test_calls", TOOLS="refund search")
    assert verdicts(pinned) == ["differed"]
