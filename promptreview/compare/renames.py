"""The edits for a file or an entry that has a new name."""

from dataclasses import replace

from promptreview.compare.findings import Edit, Finding
from promptreview.compare.kinds import Kind, Severity
from promptreview.compare.matching.names import HASH_IN_NAME, without_numbers
from promptreview.compare.result import Comparison
from promptreview.hashing import fingerprint


def rename_edit(old_path: str, new_path: str) -> Edit:
    """The edit for a rename. All files that moved between the same two folders share it."""
    if HASH_IN_NAME.sub("*", old_path) == HASH_IN_NAME.sub("*", new_path):
        return Edit.of(
            Kind.FIXTURE_RENAMED, "new hash", "Renamed: only the hash in the name differs"
        )
    (old_folder, _, old_name), (new_folder, _, new_name) = (
        path.rpartition("/") for path in (old_path, new_path)
    )
    moved = old_folder != new_folder
    key = fingerprint(Kind.FIXTURE_RENAMED, (old_folder, new_folder) if moved else ())
    # A move to another folder can take a fixture out of the tests.
    severity: Severity = "review" if moved else "info"
    title = "Moved" if moved else "Renamed"
    removed, added, after = old_path, new_path, ""
    if HASH_IN_NAME.sub("*", old_name) == (pattern := HASH_IN_NAME.sub("*", new_name)):
        removed, added = old_path.removesuffix(old_name), new_path.removesuffix(new_name)
        after = new_name if old_name == new_name else pattern
    edit = Edit.of(Kind.FIXTURE_RENAMED, key, title, removed=removed, added=added, after=after)
    return replace(edit, severity=severity)


def report_renamed(result: Comparison, where: str, noun: str, old: str, new: str) -> None:
    """New numbers are for information, and are one edit however many entries have one."""
    is_number = noun == "entry" and without_numbers(old) == without_numbers(new)
    verb, severity = (
        ("renumbered", Kind.FIXTURE_RENAMED.severity) if is_number else ("renamed", None)
    )
    finding = Finding.of(Kind.RENAMED, where, f"{verb}, was {old}", severity, recorded=old, now=new)
    facts = (noun,) if is_number else (noun, old, new)
    result.report(finding, facts, title=f"{noun} {verb}", removed=old, added=new)
