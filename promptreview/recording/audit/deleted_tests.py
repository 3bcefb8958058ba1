"""Captured fixtures whose test is gone. Only pytest knows about parameters and inherited tests."""

import json
import subprocess
import sys
from collections.abc import Iterator, Mapping

from promptreview.config import Workspace

# `list_tests_plugin.py` prints this before each name.
MARK = "promptreview collected: "
_PLUGIN = "promptreview.recording.audit.list_tests_plugin"


def fixtures_of_deleted_tests(workspace: Workspace, tests: Mapping[str, str]) -> Iterator[str]:
    """`tests` maps a fixture's path to its test. Skips test files that pytest cannot collect."""
    files = {path: test.partition("::")[0] for path, test in tests.items()}
    existing = {file for file in files.values() if _is_inside(workspace, file)}
    collected = _collect(workspace, sorted(existing)) if existing else set()
    judged = {name.partition("::")[0] for name in collected}
    for path, test in tests.items():
        if files[path] not in existing or (files[path] in judged and test not in collected):
            yield path


def _is_inside(workspace: Workspace, name: str) -> bool:
    file = (workspace.root / name).resolve()
    return file.is_file() and file.is_relative_to(workspace.root)


def _collect(workspace: Workspace, files: list[str]) -> set[str]:
    command = [sys.executable, "-m", "pytest", "--collect-only", "-qq", "-s", "-p", _PLUGIN]
    done = subprocess.run(
        [*command, *(f"./{file}" for file in files)],
        cwd=workspace.root,
        capture_output=True,
        text=True,
        errors="replace",
    )
    found = (line.partition(MARK)[2] for line in done.stdout.splitlines())
    return {json.loads(name) for name in found if name}
