"""The changes for edits of prompt text that no fixture shows.

No manifest lists that text, so each run brings its own edits, and carries on those still open.
"""

from collections.abc import Sequence

from fixtures_app.models import Change, Project, Run
from fixtures_app.review.history import history
from fixtures_app.rule.acceptance import State, Subject, ToApprove


def source_items(
    project: Project, run: Run, edits: Sequence[Sequence[str]], inherited: list[Change]
) -> list[ToApprove]:
    """Takes out of `inherited` each unapproved edit that this run edits again, or undoes."""
    if run.base is None:
        return []
    past = history(project, run.base, {path for path, _, _ in edits})
    unapproved = {(it.path, it.new_content): it for it in inherited if it.state != State.APPROVED}
    items = []
    for path, old, new in edits:
        if earlier := unapproved.pop((path, old), None):
            inherited.remove(earlier)
        if (accepted := earlier.old_content if earlier else old) != new:
            approved = [each for each in past[path] if each.approved]
            times = sum(each.item.subject.content == new for each in approved)
            spent = frozenset(key for each in approved for key in each.edits)
            items.append(ToApprove(Subject(path, new, times_replaced=times), accepted, spent))
    return items
