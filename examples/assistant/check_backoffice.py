"""Snapshots of the back-office prompt, made with syrupy: `pytest check_backoffice.py`."""

from pathlib import Path

import pytest

PROMPT = (Path(__file__).parent / "shopbot" / "backoffice.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("team", ["returns", "warehouse", "accounts", "purchasing"])
@pytest.mark.parametrize("shift", ["early", "late", "weekend"])
def test_system_prompt(snapshot, team, shift):
    assert PROMPT.format(shift=f"You are on the {shift} shift of the {team} team.") == snapshot
