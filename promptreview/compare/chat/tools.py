"""The edits of a tool. Each names the tool, the parameter and the keyword."""

from dataclasses import replace

from promptreview.compare.chat.parts import Part
from promptreview.compare.chat.schemas import Difference, differences, lines_of
from promptreview.compare.findings import Edit
from promptreview.compare.kinds import Kind
from promptreview.compare.renames import report_renamed
from promptreview.compare.result import Block, Comparison
from promptreview.compare.text.comparing import compare_text, note_edits, report_edited, text_block
from promptreview.compare.text.lanes import lane_sizes
from promptreview.compare.values import ABSENT, ValuePair, is_prose
from promptreview.formats.documents import spans_of
from promptreview.hashing import fingerprint

# The same edit in several tools is one edit.
_SCOPE = "tools"


def compare_tools(result: Comparison, where: str, old: Part, new: Part, kind: Kind) -> list[Block]:
    """`kind` is for the edits that are no text."""
    if any(lane_sizes(spans_of(each.text)) for each in (old, new)):
        return compare_text(result, where, old.text, new.text, scope=_SCOPE, name=new.name)
    block = text_block(result, where, old.text, new.text)
    block.lane = new.name
    if not block.hunks:
        return [block]
    report_edited(result, where, block)
    if old.name != new.name:
        names = (each.name.removeprefix("tool ") for each in (old, new))
        report_renamed(result, where, "tool", *names)
        block.notes.append(f"was {old.name}")
    for each in differences(old, new):
        if result.rules.same_when_masked(each.old, each.new):
            continue
        if _is_text(each):
            # The tool's own block has counted what the masks hide.
            text = text_block(Comparison(result.rules), where, each.old, each.new)
            title = f"{new.name}, {each.title}"
            note_edits(result, Kind.TEXT_CHANGED, text, _SCOPE, where, new.name, title)
            block.notes += [f"{each.title} edited"] if each.parameter else []
        else:
            edit = _edit_of(each, new.name, kind)
            result.note(edit, where)
            values = "" if each.said else f" {ValuePair('', '', each.old, each.new).summary}"
            block.notes.append(each.title + values)
    return [block]


def _is_text(difference: Difference) -> bool:
    sides = difference.old, difference.new
    is_described = difference.keyword.endswith("description")
    return all(isinstance(each, str) for each in sides) and (
        is_described or any(map(is_prose, sides))
    )


def _edit_of(difference: Difference, tool: str, kind: Kind) -> Edit:
    sides = difference.old, difference.new
    old, new = ValuePair("", "", *sides).texts
    if difference.said:
        old, new = ("" if each is ABSENT else "\n".join(lines_of(each)) for each in sides)
    elif difference.keyword.endswith("description"):
        old, new = (
            it if isinstance(it, str) and it else text
            for it, text in zip(sides, (old, new), strict=True)
        )
    key = fingerprint(kind, _SCOPE, difference.title, old, new)
    title = f"{tool}{':' if difference.said else ','} {difference.title}"
    edit = Edit.of(kind, key, title, name=tool, place=title, removed=old, added=new)
    return replace(edit, title_says_all=bool(difference.said))
