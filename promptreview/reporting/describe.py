"""Findings as plain lines, for terminals, test failures and forge comments."""

from collections.abc import Iterator
from typing import Any

from promptreview.compare.findings import Edit, Finding
from promptreview.compare.groups import SharedEdit
from promptreview.compare.kinds import Trait, has_trait
from promptreview.compare.text.invisible import printable, quote
from promptreview.wording import count, shorten

COARSE = "too much changed to compare word by word, so the diff is coarser"
MOST_EDITS = 20
_LONGEST_QUOTE = 120
_CONTEXT = 50


def describe(finding: Finding) -> list[str]:
    """The first line is the headline; the others are indented."""
    details = finding.details
    lines = [printable(f"{finding.where}: {finding.message}")]
    if "shared" in details:
        lines += [
            f"  shared    {quote(details['shared'])}",
            f"  NOW       {quote(details['now'])}",
            f"  RECORDED  {quote(details['recorded'])}",
            *(f"  {line}" for line in _edit_lines(details)),
        ]
    if (note := details.get("note")) and finding.severity != "info":
        lines.append(f"  {printable(note)}")
    return lines


def _edit_lines(details: dict[str, Any]) -> Iterator[str]:
    for edit in details["edits"][:MOST_EDITS]:
        lane = (
            f", lane {printable(edit['lane'])}"
            if edit["lane"] not in (None, details.get("lane"))
            else ""
        )
        removed, added = (
            edit["word_start"] + edit[side] + edit["word_end"] for side in ("removed", "added")
        )
        change = (
            f"moved from char {edit['recorded_offset']}"
            if edit["moved"]
            else replacement(removed, added)
        )
        names = f"  [{', '.join(edit['invisible'])}]" if edit["invisible"] else ""
        yield f"char {edit['offset']}{lane}: {change}{names}"
    if (more := details.get("edit_count", len(details["edits"])) - MOST_EDITS) > 0:
        yield f"and {count(more, 'more edit')}"
    if details["coarse"]:
        yield COARSE


def replacement(removed: str, added: str) -> str:
    old, new = (quote(shorten(text, _LONGEST_QUOTE)) for text in (removed, added))
    if removed and added:
        return f"{old} → {new}"
    return f"added {new}" if added else f"removed {old}"


def describe_edit(edit: Edit) -> str:
    title = printable(edit.title)
    if has_trait(edit.kind, Trait.FOLDED) or not (edit.removed or edit.added):
        return title
    if has_trait(edit.kind, Trait.TEXT) or edit.before or edit.after:
        line = f"{title}: {replacement(edit.removed, edit.added)}"
        sentence = f"{edit.before[-_CONTEXT:]}…{edit.after[:_CONTEXT]}"
        return f"{line} in {quote(sentence)}" if edit.before or edit.after else line
    values = (printable(shorten(value, _LONGEST_QUOTE)) for value in (edit.removed, edit.added))
    return f"{title}: {' → '.join(filter(None, values))}"


def describe_shared(shared: SharedEdit, fixtures: int) -> str:
    """It says how often the edit occurs, unless that is once in each of the `fixtures`."""
    others = len(shared.variants) - 1
    more = f", and {count(others, 'other')} like it" if others else ""
    return (
        describe_edit(shared.usual)
        + more
        + (f" ({shared.times:,}×)" if shared.times != fixtures else "")
    )


def for_storage(finding: Finding) -> dict[str, Any]:
    """A finding's JSON with no more of its edits than `describe` prints."""
    data = finding.as_json()
    if "edits" in data:
        data["edit_count"] = len(data["edits"])
        data["edits"] = [
            edit
            | {
                side: shorten(edit[side], _LONGEST_QUOTE + 1)
                for side in ("removed", "added", "word_start", "word_end")
            }
            for edit in data["edits"][:MOST_EDITS]
        ]
    return data
