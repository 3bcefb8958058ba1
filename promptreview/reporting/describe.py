"""Findings as plain lines, for terminals, test failures and forge comments."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from promptreview.compare.findings import Edit, Finding
from promptreview.compare.groups import SharedEdit
from promptreview.compare.kinds import Trait, has_trait
from promptreview.compare.text.invisible import printable, quote
from promptreview.compare.text.lead_ins import ends_open
from promptreview.wording import around_difference, count, shorten

COARSE = "too much changed to compare word by word, so the diff is coarser"
MOST_EDITS = 20
_LONGEST_QUOTE = 120
_BRIEF_QUOTE = 70
_CONTEXT = 50
_PLAIN_STRING = re.compile(r'"(?!(true|false|null)")([^\W\d]|/).*"')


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


def replacement(removed: str, added: str, room: int = _LONGEST_QUOTE) -> str:
    sides = around_difference(removed, added, room)
    old, new = map(_in_quotes, sides)
    if old == new:
        old, new = map(quote, sides)  # As when the characters \n become a line break.
    if removed and added:
        return f"{old} → {new}"
    return f"added {new}" if added else f"removed {old}"


def _in_quotes(text: str) -> str:
    """Its own quotes and backslashes stay as they are."""
    return re.sub(r'\\([\\"])', r"\1", quote(text))


def describe_edit(edit: Edit, *, brief: bool = False) -> str:
    """An edit in one line. A brief one, for headings and overviews, has no context."""
    title, values = printable(edit.title), [edit.removed, edit.added]
    room, has_context = _LONGEST_QUOTE, bool(edit.before or edit.after)
    is_text = has_trait(edit.kind, Trait.TEXT)
    if brief:
        title, room, has_context = shorten(title, _LONGEST_QUOTE), _BRIEF_QUOTE, False
        if edit.title_says_all or has_trait(edit.kind, Trait.WHOLE_FILE):
            return title
        plain = [(each.strip() or each) if is_text else _without_quotes(each) for each in values]
        values = values if plain[0] == plain[1] else plain
    if has_trait(edit.kind, Trait.FOLDED) or not any(values):
        return title
    if not (is_text or has_context):
        sides = around_difference(values[0], values[1], room)
        return f"{title}: {' → '.join(printable(each) for each in sides if each)}"
    if edit.is_moved:
        line = f"{title}: {_in_quotes(shorten(''.join(values).strip(), room))}"
    elif brief and edit.is_white_space and not all(values):
        line = f"{title}: {'added' if edit.added else 'removed'} {_in_words(''.join(values))}"
    else:
        line = f"{title}: {replacement(values[0], values[1], room)}"
    came_or_went = not (all(values) or edit.before or edit.after)
    if ends_open(edit.lead) and (came_or_went or not brief):
        line += f" under {_in_quotes(edit.lead[-room:])}"
    sentence = f"{edit.before[-_CONTEXT:]}…{edit.after[:_CONTEXT]}"
    return f"{line} in {_in_quotes(sentence)}" if has_context else line


def _in_words(space: str) -> str:
    for character, noun in (("\n", "line break"), (" ", "space"), ("\t", "tab")):
        if not space.strip(character):
            return count(len(space), noun)
    return quote(space)


def _without_quotes(value: str) -> str:
    """A JSON string as its text, unless that could be taken for a number or for `true`."""
    if _PLAIN_STRING.fullmatch(value):
        with suppress(ValueError):
            return str(json.loads(value))
    return value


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
