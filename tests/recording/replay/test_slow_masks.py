import pytest

from promptreview.compare.patterns import PROCESS_BUDGET
from tests.support.builders import SLOW_PATTERN, SLOW_TEXT

NAMED = f"'{SLOW_PATTERN}' is too slow"
# Or each test would search for the two seconds that a real command is allowed.
SHORT_BUDGET = "from promptreview.compare import patterns\npatterns.PROCESS_BUDGET._left = 0.05\n"
APP = f"""{SHORT_BUDGET}
import promptreview

@promptreview.record
def build(number):
    return f"{SLOW_TEXT} Be brief, {{number}}."
"""


@pytest.fixture
def slow(repository):
    settings = f"builders = ['app']\nmask_patterns = ['{SLOW_PATTERN}']\n"
    repository.write({"promptreview.toml": settings, "app.py": APP, "conftest.py": SHORT_BUDGET})
    return repository


@pytest.fixture
def edited(slow):
    slow.python("-c", "import app; app.build(1); app.build(2)", PROMPTREVIEW_RECORD="1")
    slow.edit("app.py", "brief", "kind")
    return slow


def test_diff_stops_and_names_the_pattern_when_workers_compare(slow, monkeypatch):
    monkeypatch.setattr(PROCESS_BUDGET, "_left", 0.05)
    monkeypatch.setattr(PROCESS_BUDGET, "problem", "")
    for side in ("old", "new"):
        slow.write({f"{side}/{n}.txt": f"{SLOW_TEXT} {side}\n" + "x " * 30_000 for n in range(40)})
    done = slow.promptreview("diff", "old", "new")
    assert done.returncode == 2
    assert done.stderr.startswith(f"promptreview: mask_patterns: {NAMED}")


def test_replay_stops_and_names_the_pattern(edited):
    done = edited.promptreview("replay")
    assert done.returncode == 2
    assert NAMED in done.stderr


def test_pytest_stops_at_the_first_test_that_uses_up_the_budget(edited):
    done = edited.pytest("--promptreview")
    assert done.returncode == 2
    assert NAMED in done.stdout
    assert "1 failed" in done.stdout


def test_pytest_stops_under_xdist_too_when_a_prompt_is_asserted(slow):
    test = f"import promptreview\ndef test_it(): promptreview.assert_prompt('{SLOW_TEXT} brief')"
    slow.write({"test_it.py": test})
    assert slow.pytest("test_it.py", "--promptreview-update").returncode == 0
    slow.edit("test_it.py", "brief", "kind")
    done = slow.pytest("test_it.py", "-n1")
    assert done.returncode == 2
    assert NAMED in done.stdout
