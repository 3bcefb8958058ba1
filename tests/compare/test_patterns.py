import threading
import time

import pytest

from promptreview.compare import patterns
from promptreview.compare.patterns import MaskBudget, compile_all
from promptreview.errors import CostlyPatternError, PromptReviewError
from tests.support.builders import SLOW_PATTERN, SLOW_TEXT

TIME = r"\d\d:\d\d"


@pytest.fixture(autouse=True)
def small_budget(monkeypatch):
    monkeypatch.setattr(patterns, "BUDGET_SECONDS", 0.1)


def test_the_error_names_the_slow_pattern_among_others():
    with pytest.raises(CostlyPatternError) as raised:
        MaskBudget().spans([TIME, SLOW_PATTERN, "x"], SLOW_TEXT)
    assert f"'{SLOW_PATTERN}' is too slow" in str(raised.value)


def test_texts_that_are_each_a_little_slow_share_one_budget():
    budget, text = MaskBudget(), SLOW_TEXT[-19:]
    assert budget.spans([SLOW_PATTERN], text) == []
    with pytest.raises(CostlyPatternError):
        list(map(budget.spans, [[SLOW_PATTERN]] * 5000, [text] * 5000))


def test_ordinary_searches_can_take_many_times_the_budget():
    budget, text = MaskBudget(), "It opens at 09:30, as on every day. " * 2000
    until = time.thread_time() + 3 * patterns.BUDGET_SECONDS
    while time.thread_time() < until:
        assert len(budget.spans([TIME], text)) == 2000


def test_the_work_of_other_threads_does_not_count(monkeypatch):
    monkeypatch.setattr(patterns, "BUDGET_SECONDS", 0.05)
    done = threading.Event()

    def spin():
        while not done.is_set():
            pass

    threading.Thread(target=spin).start()
    try:
        assert len(MaskBudget().spans([TIME], "at 09:30 " * 30)) == 30
    finally:
        done.set()


def test_a_budget_that_does_not_refuse_the_pattern_hides_nothing_from_then_on():
    budget = MaskBudget(refuses=[TIME])
    assert budget.spans([TIME, SLOW_PATTERN], SLOW_TEXT) == []
    assert budget.spans([TIME, SLOW_PATTERN], "09:30") == []


@pytest.mark.parametrize(
    "pattern",
    [
        "(a{1000}){1000}",
        "(?:(?:a{100,}?b){100,200}){100}",
        "a{4000000000}",
        "(" * 20 + "a" + ")+" * 20,
        "(?x) (a{1000}) {1 000}",
        "(a{1000})(?#note){1000}",
        r"([)]\){1000}){1000}",
        r"(?fi)[\w-]{9000}",
    ],
)
def test_a_pattern_that_would_fill_the_memory_is_refused_by_name(pattern):
    with pytest.raises(CostlyPatternError) as raised:
        compile_all((TIME, pattern))
    assert f"'{pattern}' is too large" in str(raised.value)


@pytest.mark.parametrize(
    "pattern",
    [
        "[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}",
        "(?:[A-Za-z0-9+/]{4}){1000,}={0,2}",
        r"\[(-?\d+\.\d+, ){1535}",
        "(.{0,1000}\n){0,1000}",
        r"[({]{1000}\{1000}\p{L}{1000}",
        "(?x) a{1000}  # (not{1000}){1000}",
        "|".join(f"customer-{number}" for number in range(500)),
    ],
    ids=range(7),
)
def test_an_ordinary_pattern_with_large_counts_compiles(pattern):
    assert compile_all((pattern,))[0].pattern == pattern


def test_a_pattern_that_is_nested_too_deep_gets_a_plain_error():
    with pytest.raises(PromptReviewError, match="does not compile"):
        compile_all(("(" * 2000 + ")" * 2000,))
