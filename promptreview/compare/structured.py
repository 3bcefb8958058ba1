"""Two structured prompts, part by part. An inserted message leaves the later ones alone."""

import re

from promptreview.compare import texts
from promptreview.compare.align import Item, align
from promptreview.compare.echoes import Echoes
from promptreview.compare.lanes import block_of_lines, lane_sizes, one_sided
from promptreview.compare.parts import Part, parts_of
from promptreview.compare.result import Block, Comparison
from promptreview.compare.values import ABSENT, Difference, differences
from promptreview.formats.documents import Json, spans_of

ECHO = "repeats an earlier answer"
_INSTRUCTING_ROLES = {"system", "developer"}
# Where a client links a result to its call, it may make the id up itself.
_CALL_ID = re.compile(r"id|(tool_)?call_id|tool_use_id|toolUseId")


def blocks_alone(value: Json, *, added: bool) -> list[Block]:
    """The blocks of a prompt that has nothing to be compared with."""
    if isinstance(value, str):
        return one_sided(spans_of(value), added=added)
    return [block for part in parts_of(value) for block in _alone(part, added=added)]


def _alone(part: Part, *, added: bool) -> list[Block]:
    blocks = one_sided(spans_of(part.text), added=added)
    if len(blocks) == 1:
        blocks[0].lane = blocks[0].lane or part.name
    for block in blocks:
        block.part = part.name
    return blocks


class StructuredComparer:
    """`value_kind` names a finding about anything but text. Only a cassette has `echoes`."""

    def __init__(
        self, result: Comparison, where: str, value_kind: str, echoes: Echoes | None = None
    ) -> None:
        self.result, self.where, self.value_kind, self.echoes = result, where, value_kind, echoes

    def compare(self, old: Json, new: Json) -> list[Block]:
        left, right = parts_of(old), parts_of(new)
        items = (
            [Item((part.type, part.kin), self._identity(part, side)) for part in parts]
            for side, parts in (("recorded", left), ("now", right))
        )
        blocks: list[Block] = []
        for before, after, moved in align(*items, roams=_roams):
            if before is not None and after is not None:
                blocks += self._pair(left[before], right[after], moved=moved)
            elif before is not None:
                blocks += self._unpaired(left[before], right, added=False)
            elif after is not None:
                blocks += self._unpaired(right[after], left, added=True)
        return blocks

    def _identity(self, part: Part, side: str) -> str:
        return "" if self._is_only_echo(part, side) else part.text

    def _may_echo(self, part: Part) -> bool:
        return part.type in ("message", "field") and part.kin not in _INSTRUCTING_ROLES

    def _is_only_echo(self, part: Part, side: str) -> bool:
        if self.echoes is None or not self._may_echo(part) or part.kin in ("user", "tool"):
            return False
        answers = self.echoes.now if side == "now" else self.echoes.recorded
        return answers.make_up(part.text)

    def _pair(self, old: Part, new: Part, *, moved: bool) -> list[Block]:
        place = f"{self.where}, {new.name}"
        if new.type == "parameters":
            blocks = [block_of_lines(new.name, old.text, new.text)]
        elif self.echoes and self._may_echo(new) and self.echoes.explain(old.text, new.text):
            self.result.hide(place, ECHO, old.text, new.text)
            blocks = [Block(new.name, old.text, new.text, excuse=ECHO)]
        else:
            blocks = texts.compare_text(
                self.result, place, old.text, new.text, scope=_scope(new), lane=new.name
            )
        reported = len(self.result.findings)
        for change in differences(old.details, new.details):
            self._detail(new, change, echoed=self._is_only_echo(new, "now"))
        if new.type == "parameters" and blocks[0].edits and len(self.result.findings) == reported:
            blocks[0].edits, blocks[0].excuse = [], "no finding"
        if moved and new.type != "parameters":
            self.result.report("lane_moved", "review", place, "moved", (new.kin,), lane=new.name)
            blocks[0].moved = True
        for block in blocks:
            block.part = new.name
        return blocks

    def _detail(self, part: Part, change: Difference, *, echoed: bool) -> None:
        owner = self.where if part.type == "parameters" else f"{self.where}, {part.name}"
        place = f"{owner}, {change.path}" if change.path else owner
        if self.echoes and self._is_echo(part, change, self.echoes, echoed=echoed):
            self.result.hide_value(place, ECHO, change)
        else:
            self.result.report_value(self.value_kind, place, change, _scope(part))

    @staticmethod
    def _is_echo(part: Part, change: Difference, echoes: Echoes, *, echoed: bool) -> bool:
        on_both_sides = change.old is not ABSENT and change.new is not ABSENT
        if part.type == "message" and on_both_sides and _CALL_ID.fullmatch(change.key):
            return True
        # The model answered in other blocks this time, and the client sent them back.
        if echoed and change.path.endswith("]") and not on_both_sides:
            return True
        return echoes.explain_value(change)

    def _is_models_doing(self, part: Part, others: list[Part], *, added: bool) -> bool:
        """The model said more or less this time. A product that drops its history is not that."""
        own, other = ("now", "recorded") if added else ("recorded", "now")
        said_on_both_sides = bool(part.text) and self._is_only_echo(part, other)
        return (
            self._is_only_echo(part, own)
            and not said_on_both_sides
            and any(self._is_only_echo(each, other) for each in others)
        )

    def _unpaired(self, part: Part, others: list[Part], *, added: bool) -> list[Block]:
        place = f"{self.where}, {part.name}"
        blocks = _alone(part, added=added)
        if self._is_models_doing(part, others, added=added):
            self.result.hide(place, ECHO, *(("", part.text) if added else (part.text, "")))
            for block in blocks:
                block.edits, block.excuse = [], ECHO
            return blocks
        declared = lane_sizes(spans_of(part.text))
        for lane, size in (declared or {part.name: len(part.text)}).items():
            report = texts.report_added if added else texts.report_removed
            identity = (lane,) if declared else (part.kin, part.details)
            report(
                self.result, f"{place}, lane {lane}" if declared else place, lane, size, identity
            )
        for block in blocks:
            if added or block.lane not in declared:
                texts.note_edits(self.result, "text_changed", block, _scope(part))
        return blocks


def _roams(item: Item) -> bool:
    return isinstance(item.kin, tuple) and item.kin[0] != "message"


def _scope(part: Part) -> str:
    return f"{part.kin} message" if part.type == "message" else part.kin
