from types import SimpleNamespace

import pytest

from promptreview.config import Settings
from promptreview.recording.capture.summary import CaptureSummary


def said(settings, passed=True):
    summary = CaptureSummary(Settings(**settings))
    captured = {"frameworks": []}
    summary.note(SimpleNamespace(passed=passed, when="call", promptreview_captured=captured))
    return "\n".join(summary.lines())


@pytest.mark.parametrize(
    ("setting", "passed", "cause"),
    [
        ("capture", True, "assert_prompt"),
        ("capture", False, "No test passed"),
        ("capture_fake_models", True, "`capture = true`"),
    ],
)
def test_capturing_nothing_is_said_with_its_likely_cause(setting, passed, cause):
    assert cause in said({setting: True}, passed)


def test_nothing_is_said_where_capture_is_off():
    assert said({}) == ""
