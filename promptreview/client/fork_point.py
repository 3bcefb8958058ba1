"""What a branch has changed since it left its target."""

from typing import Any

from promptreview.client.git import Git
from promptreview.client.untrusted import settings_at
from promptreview.config import SETTINGS_FILES, Settings
from promptreview.errors import PromptReviewError
from promptreview.hashing import SHA1_LENGTH
from promptreview.paths import path_problem


def fork_point(git: Git, commit: str, settings: Settings) -> dict[str, Any] | None:
    """The upload's `merge_base`. With it the server can tell whether it has missed a merge."""
    if commit == git.revision:
        return None
    asked = ("diff-tree", "-r", "-z", "--no-renames", "--relative", commit, git.revision)
    fields = git.ask(*asked).split("\0")
    # Each is ":old mode, new mode, old id, new id, status", and then the path.
    before = {
        path: facts.split()[2] for facts, path in zip(fields[::2], fields[1::2], strict=False)
    }
    if len(commit) != SHA1_LENGTH or (
        before.keys() & SETTINGS_FILES and _has_other_settings(git.at(commit), settings)
    ):
        return {"commit": commit}
    changed = {
        path: oid if oid.strip("0") else None
        for path, oid in before.items()
        if settings.is_fixture(path) and not path_problem(path)
    }
    return {"commit": commit, "changed": changed}


def _has_other_settings(git: Git, settings: Settings) -> bool:
    try:
        return settings_at(git) != settings
    except PromptReviewError:
        return True
