"""Each run that a release stored keeps its gate."""

import pytest
from django.db.migrations.executor import MigrationExecutor

from fixtures_app.models import Run

# What the release counted, and the gate that it gave a push and a night.
# fmt: off
STORED = [
    ({}, "passed", "passed"),
    ({"matched": 2, "skipped": 1}, "passed", "passed"),
    ({"no_replay": "docs only"}, "passed", "passed"),
    ({"rerecorded": 2, "carried": 1, "ended": 1}, "passed", "passed"),
    ({"matched": 2, "missing": 1}, "pending", "pending"),
    ({"parts_missing": 1}, "pending", "pending"),
    ({"of_a_later_version": 1}, "pending", "pending"),
    ({"differed": 1, "problems": [["a.txt", "differed", "at 3"]]}, "failed", "pending"),
    ({"error": 1}, "failed", "pending"),
    ({"withheld": 1}, "failed", "pending"),
    ({"coverage_fell": 1, "exits": [1, 2], "base_exits": [2, 2]}, "failed", "pending"),
    ({"rerecorded": 2, "failed_recordings": 1}, None, "pending"),
    ({"not_recorded": 1}, None, "pending"),
]
# fmt: on
CASES = [
    (tally, event, gate)
    for tally, *gates in STORED
    for event, gate in zip(("push", "schedule"), gates, strict=True)
    if gate
]


@pytest.fixture(scope="module")
def site(server_maker):
    with server_maker(copy_of=None) as site:
        with site.orm() as connection:
            released = [("fixtures_app", "0010_sources_and_runs_as_data")]
            apps = MigrationExecutor(connection).migrate(released).apps
            project = apps.get_model("fixtures_app", "Project").objects.create(slug="shop")
            for key, (tally, event, _) in enumerate(CASES):
                runs = apps.get_model("fixtures_app", "Run").objects
                runs.create(project=project, key=key, event=event, stored_tally=tally)
        site.manage("migrate")
        yield site


def test_each_run_keeps_its_gate(site):
    with site.orm():
        gates = [run.gate for run in Run.objects.order_by("pk")]
    assert gates == [gate for _, _, gate in CASES]
