"""The hashes that rows are stored under.

They are part of the database's format: if one changed, stored approvals would no longer match
their content. So each names its fields, and tests/upgrade/test_stored_hashes.py pins its value.
A new field may enter a hash only in a way that leaves the existing values as they are.
"""

from collections.abc import Collection, Iterable

from promptreview.hashing import fingerprint, sha256


def subject(*, path: str, content: str, deleted: bool, times_replaced: int, renamed_to: str) -> str:
    return fingerprint(path, content, deleted, times_replaced, renamed_to)


def change(
    *,
    subjects: list[str],
    old_content: str,
    candidate: bool,
    replaces: str,
    withheld: bool,
    settings: str,
    spent: Collection[str] = (),
) -> str:
    history = [sorted(spent)] if spent else []
    return fingerprint(subjects, old_content, candidate, replaces, withheld, settings, *history)


def pair(*, subject: str, old_path: str, old_content: str) -> str:
    """Exactly these two contents. Approved like an edit, it stands for all that no card shows."""
    return fingerprint("pair", subject, old_path, old_content)[:32]


def words_on_card(*, pair: str, kind: str, changed: Iterable[str]) -> str:
    """What an approved card of 0.1 or 0.2 knew of an edit."""
    return fingerprint("words", pair, kind, *changed)[:32]


def change_set(changes: Iterable[str]) -> str:
    return fingerprint(sorted(changes))


def series(*, event: str, pull_request: int | None, branch: str, actor: str) -> str:
    """Runs that replace each other. Each laptop has a series of its own."""
    return fingerprint(event, pull_request or branch, actor if event == "local" else False)


def run(*, series: str, commit: str, target_branch: str, manifest: str) -> str:
    return fingerprint(series, commit, target_branch, manifest)


def run_as_data(*, run: str) -> str:
    """Apart from the commit's tested run, so that neither replaces the other's reports."""
    return fingerprint("as data", run)


def later_night(*, previous: str) -> str:
    """The key of a scheduled run on a commit that already has one."""
    return fingerprint("night", previous)


def path(name: str) -> str:
    """Indexed in place of the path, which can be longer than an index entry may be."""
    return sha256(name.encode())


def comment_thread(*, branch: str, path: str) -> str:
    return fingerprint(branch, path)


def cassette_issue(path: str) -> str:
    return fingerprint(path)
