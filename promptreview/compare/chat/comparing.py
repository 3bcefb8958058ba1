"""Two structured prompts, part by part. An inserted message leaves the later ones alone."""

from collections.abc import Iterator
from dataclasses import replace

from promptreview.compare.chat.attachments import is_blob
from promptreview.compare.chat.echoed import EchoedParts
from promptreview.compare.chat.parts import Part, own_values, parts_of
from promptreview.compare.chat.structure import (
    CallLinks,
    is_other_api,
    moved_boundaries,
    reordered_properties,
    speaker,
)
from promptreview.compare.chat.tools import compare_tools
from promptreview.compare.chat.unpaired import hide_unpaired, report_unpaired
from promptreview.compare.findings import Finding
from promptreview.compare.http.echoes import ECHO, Echoes
from promptreview.compare.kinds import Kind
from promptreview.compare.matching.messages import pair_parts
from promptreview.compare.result import Block, Comparison
from promptreview.compare.text.comparing import (
    compare_text,
)
from promptreview.compare.text.diff import Hunk
from promptreview.compare.text.lanes import (
    block_of_lines,
)
from promptreview.compare.values import ABSENT, TakenOut, ValuePair, unequal_values
from promptreview.formats.documents import Json
from promptreview.formats.jsontext import compact, strings
from promptreview.providers import KNOWN

_KEYS = "sent under"


def compare_chats(
    result: Comparison,
    where: str,
    old: Json,
    new: Json,
    value_kind: Kind,
    echoes: Echoes | None = None,
) -> list[Block]:
    """Differences outside the texts are reported as `value_kind`. Only cassettes have `echoes`."""
    return _Chats(result, where, old, new, value_kind, echoes).compare()


class _Chats:
    def __init__(
        self,
        result: Comparison,
        where: str,
        old: Json,
        new: Json,
        value_kind: Kind,
        echoes: Echoes | None,
    ) -> None:
        self.result, self.where, self.value_kind = result, where, value_kind
        self._old, self._new = parts_of(old, new), parts_of(new, old)
        self._is_other_api = is_other_api(self._old, self._new)
        self._echoed = EchoedParts(echoes, CallLinks(old, new), is_other_api=self._is_other_api)
        # Renamed keys that were reported, such as messages → input, so that each is reported once.
        self._moved_keys: set[tuple[str, str]] = set()

    def compare(self) -> list[Block]:
        old, new = self._old, self._new
        blocks: list[Block] = []
        for old_index, new_index, moved in pair_parts(old, new, self._is_echo):
            before = None if old_index is None else old[old_index]
            now = None if new_index is None else new[new_index]
            if before and now and not (moved and self._echoed.are_two_answers(before, now)):
                blocks += self._pair(before, now, moved=moved)
                continue
            if before:
                blocks += self._unpaired(before, added=False)
            if now:
                blocks += self._unpaired(now, added=True)
        return blocks

    def _is_echo(self, part: Part, is_new: bool) -> bool:
        return self._echoed.is_only_echo(part, "new" if is_new else "old")

    def _differences(self, old: Part, new: Part) -> Iterator[ValuePair]:
        """The values besides the text that differ.

        After a move to another API all keys differ, which is one finding, so only the values are
        compared.
        """
        if new.type == "parameters" or (old.type == new.type and not self._is_other_api):
            is_models = speaker(new) in KNOWN.answer_roles
            return unequal_values(old.details, new.details, sign=_form if is_models else compact)
        values = self._echoed.own_values(old, "old"), self._echoed.own_values(new, "new")
        return unequal_values(*values, "values")

    def _pair(self, old: Part, new: Part, *, moved: bool) -> list[Block]:
        place = f"{self.where}, {new.name}"
        if new.type == "parameters":
            blocks = [block_of_lines(new.name, old.text, new.text)]
        elif new.type == "attachment":
            blocks = [self._attachments(place, old, new)]
        elif new.type == "tool":
            blocks = compare_tools(self.result, place, old, new, self.value_kind)
        elif old.text != new.text and self._echoed.explain_text(old, new):
            self.result.hide(place, ECHO, old.text, new.text)
            blocks = [Block(new.name, old.text, new.text, hidden_because=ECHO)]
        else:
            blocks = compare_text(
                self.result,
                place,
                old.text,
                new.text,
                scope=new.scope,
                name=new.scope,
                lane=new.name,
                sections=old.has_sections or new.has_sections,
            )
        reported = len(self.result.findings)
        texts = [block for pair in self._differences(old, new) for block in self._detail(new, pair)]
        if new.type == "parameters" and blocks[0].hunks and len(self.result.findings) == reported:
            blocks[0].hunks, blocks[0].hidden_because = [], "no finding"
        # The parameters' own text shows their values.
        noted = len(self.result.findings) if new.type == "parameters" else reported
        for pair in self._structure(old, new, is_echo=blocks[0].hidden_because == ECHO):
            self.result.report_value(
                self.value_kind,
                self._place(new, pair),
                pair,
                new.scope if pair.key != _KEYS else "",
            )
        blocks[0].notes += self.result.said_since(noted, place)
        if moved and new.type != "parameters":
            self.result.report(
                Finding.of(Kind.LANE_MOVED, place, "moved", lane=new.name),
                (new.family,),
                title=f"{new.name}: moved",
                name=new.name,
            )
            blocks[0].moved = True
        for block in blocks:
            block.part = new.name
        return blocks + texts

    def _structure(self, old: Part, new: Part, *, is_echo: bool) -> Iterator[ValuePair]:
        if old.keys != new.keys and (old.keys, new.keys) not in self._moved_keys:
            self._moved_keys.add((old.keys, new.keys))
            yield ValuePair(_KEYS, _KEYS, old.keys, new.keys)
        # Otherwise the role is one of the values that are compared.
        if (self._is_other_api or old.type != new.type) and speaker(old) != speaker(new):
            yield ValuePair("role", "role", old.family, new.family)
        yield from self._echoed.respelled_arguments(old, new)
        if new.type == "field" and old.family != new.family:
            yield ValuePair("name", "name", old.family, new.family)
        if new.type in ("tool", "parameters"):
            yield from reordered_properties(
                old.definition or old.details, new.definition or new.details
            )
        elif not (is_echo or self._is_other_api):
            yield from moved_boundaries(old, new)

    def _attachments(self, place: str, old: Part, new: Part) -> Block:
        block = Block(new.name, old.text, new.text)
        block.old_attachment, block.new_attachment = old.attachment, new.attachment
        if old.text != new.text:
            block.hunks = [Hunk(0, len(old.text), 0, len(new.text))]
            message = f"{old.text} → {new.text}"
            finding = Finding.of(
                Kind.ATTACHMENT_CHANGED, place, message, recorded=old.text, now=new.text
            )
            self.result.report(
                finding, (message,), title="attachment", removed=old.text, added=new.text
            )
        return block

    def _place(self, part: Part, pair: ValuePair) -> str:
        owner = self.where if part.type == "parameters" else f"{self.where}, {part.name}"
        return f"{owner}, {pair.path}" if pair.path else owner

    def _detail(self, part: Part, pair: ValuePair) -> list[Block]:
        """Returns blocks if the value is a long text."""
        if _is_lone_system_text(pair) or self._was_emptied(part, pair):
            return []  # Its lane is the finding.
        place = self._place(part, pair)
        if self._echoed.explain_value(part, pair):
            self.result.hide_value(place, ECHO, pair)
        elif _is_long_text(pair):
            name, scope = f"{part.name}, {pair.path}", f"{part.scope}, {pair.path}"
            blocks = compare_text(
                self.result, place, pair.old, pair.new, scope=scope, lane=name, sections=True
            )
            return [replace(block, part=name) for block in blocks]
        else:
            self.result.report_value(self.value_kind, place, pair, part.scope)
        return []

    def _was_emptied(self, part: Part, pair: ValuePair) -> bool:
        """As in `system: ""`, where the other side's text under that key is a part of its own."""
        full, empty = (self._old, pair.new) if pair.old is ABSENT else (self._new, pair.old)
        is_gone = part.type == "parameters" and ABSENT in (pair.old, pair.new) and not empty
        return is_gone and any(each.keys.partition("[")[0] == pair.path for each in full)

    def _unpaired(self, part: Part, *, added: bool) -> list[Block]:
        place = f"{self.where}, {part.name}"
        beside, others = (self._new, self._old) if added else (self._old, self._new)
        if self._echoed.explain_unpaired(part, beside, others, added=added):
            return hide_unpaired(self.result, place, part, ECHO, added=added)
        return report_unpaired(self.result, place, part, added=added)


def _form(block: Json) -> str:
    """A block's keys, to pair it by. Its ids are new in each recording and would mislead."""
    return " ".join(key for key, _ in strings(block))


def _is_lone_system_text(pair: ValuePair) -> bool:
    if pair.key not in KNOWN.system_keys or ABSENT not in (pair.old, pair.new):
        return False
    value = pair.new if pair.old is ABSENT else pair.old
    has_text = any(isinstance(text, TakenOut) for _, text in strings(value))
    return has_text and not list(own_values(value))


def _is_long_text(pair: ValuePair) -> bool:
    sides = pair.old, pair.new
    return pair.is_prose and all(type(each) is str and not is_blob(each) for each in sides)
