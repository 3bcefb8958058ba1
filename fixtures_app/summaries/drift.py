"""The drift that there is now. Every page, the forge's issues and `pull` ask here.

It is the changes of the current nights, which `drift/endings.py` keeps true as files are committed.
"""

from collections import Counter
from datetime import datetime
from functools import cached_property

from django.db.models import QuerySet

from fixtures_app.content import store
from fixtures_app.models import Change, Project, Run
from fixtures_app.rule.acceptance import State
from fixtures_app.rule.checks import Checks
from fixtures_app.rule.gate import Outcome
from promptreview.stored import from_stored

_STATES = {State.UNDECIDED: "to review", State.APPROVED: "approved", State.REJECTED: "rejected"}


def checked_by(project: Project, night: Run) -> set[str]:
    """The paths that the live API answered for."""
    stored = store.get_json(project, night.report).get("stored_checks", {})
    return set(from_stored(Checks, stored).named(Outcome.MET))


class CurrentDrift:
    def __init__(self, project: Project) -> None:
        self._project = project

    @cached_property
    def nights(self) -> list[Run]:
        """The newest of each branch that is in use, newest first."""
        return list(self._project.runs.current().nights().with_gate().order_by("-updated_at"))

    @property
    def items(self) -> QuerySet[Change]:
        """Rejected ones too: a rejection does not change what the provider answers."""
        sets = [night.own_id for night in self.nights if night.own_id]
        return self._project.changes.filter(sets__in=sets).distinct().order_by("path", "pk")

    @cached_property
    def _states(self) -> dict[str, State]:
        """By path. Where two branches differ about a cassette, the one that needs a person wins."""
        rows = self.items.values_list("path", "state")
        return {path: state for state in reversed(_STATES) for path, its in rows if its == state}

    @property
    def drifted(self) -> int:
        return len(self._states)

    @property
    def undecided(self) -> int:
        return Counter(self._states.values())[State.UNDECIDED]

    @property
    def by_state(self) -> str:
        counts = Counter(self._states.values())
        return ", ".join(f"{counts[each]:,} {_STATES[each]}" for each in _STATES if counts[each])

    @cached_property
    def cassettes(self) -> int:
        """Those that these nights checked, and those that drifted before them."""
        checked = (checked_by(self._project, night) for night in self.nights)
        return len(set(self._states).union(*checked))

    @property
    def not_checked(self) -> int:
        return sum(night.not_checked for night in self.nights)

    @property
    def updated_at(self) -> datetime:
        return self.nights[0].updated_at
