"""Two structured prompts, part by part. An inserted message leaves the later ones alone."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from promptreview.compare.align import Item, align
from promptreview.compare.chat.attachments import is_blob
from promptreview.compare.chat.parts import Part, is_plain, is_prose, own_values, parts_of
from promptreview.compare.chat.schemas import schema_changes
from promptreview.compare.chat.structure import (
    CallLinks,
    is_other_api,
    moved_boundaries,
    reordered_properties,
    speaker,
)
from promptreview.compare.findings import Edit, Finding
from promptreview.compare.http.echoes import Echoes
from promptreview.compare.kinds import Kind
from promptreview.compare.result import Block, Comparison
from promptreview.compare.text.comparing import (
    compare_text,
    note_edits,
    report_added,
    report_removed,
    text_alone,
)
from promptreview.compare.text.diff import Hunk
from promptreview.compare.text.lanes import (
    block_of,
    block_of_lines,
    lane_texts,
)
from promptreview.compare.values import ABSENT, ValuePair, readable, unequal_values
from promptreview.formats.documents import Json, spans_of
from promptreview.formats.jsontext import compact
from promptreview.providers import KNOWN

ECHO = "repeats an earlier answer"
_LONG_MESSAGE = 200
_KEYS = "sent under"
_Side = Literal["old", "new"]


def blocks_alone(value: Json, *, added: bool) -> list[Block]:
    """The blocks of a prompt that has nothing to be compared with."""
    if isinstance(value, str):
        return text_alone(value, added=added)
    return [block for part in parts_of(value) for block in _alone(part, added=added)]


def _alone(part: Part, *, added: bool) -> list[Block]:
    blocks = text_alone(part.text, added=added, sections=_has_sections(part))
    if len(blocks) == 1 or blocks[0].derived:
        blocks[0].lane = blocks[0].lane or part.name
    for block in blocks:
        block.part = part.name
        block.old_attachment, block.new_attachment = (
            (None, part.attachment) if added else (part.attachment, None)
        )
    return blocks


class ChatComparer:
    """`value_kind` names a finding about anything but text. Only a cassette has `echoes`."""

    def __init__(
        self, result: Comparison, where: str, value_kind: Kind, echoes: Echoes | None = None
    ) -> None:
        self.result, self.where, self.value_kind, self.echoes = result, where, value_kind, echoes
        self._links = CallLinks(None, None)
        self._is_other_api = False
        self._moved_keys: set[tuple[str, str]] = set()

    def compare(self, old: Json, new: Json) -> list[Block]:
        old_parts, new_parts = parts_of(old), parts_of(new)
        self._links = CallLinks(old, new)
        self._is_other_api = is_other_api(old_parts, new_parts)
        blocks: list[Block] = []
        for old_index, new_index, moved in align(
            self._items(old_parts, "old"), self._items(new_parts, "new"), can_move=_can_move
        ):
            if old_index is not None and new_index is not None:
                blocks += self._pair(old_parts[old_index], new_parts[new_index], moved=moved)
            elif old_index is not None:
                blocks += self._unpaired(old_parts[old_index], new_parts, added=False)
            elif new_index is not None:
                blocks += self._unpaired(new_parts[new_index], old_parts, added=True)
        return blocks

    def _items(self, parts: list[Part], side: _Side) -> list[Item]:
        """An echo's text differs with every recording, so it does not count for the pairing."""
        return [
            Item(self._family(part), "" if self._is_only_echo(part, side) else part.text)
            for part in parts
        ]

    def _family(self, part: Part) -> tuple[str, str]:
        if self._is_other_api and part.type in ("system", "message"):
            return "message", speaker(part)
        return part.type, part.family

    def _differences(self, old: Part, new: Part) -> Iterator[ValuePair]:
        """Between two APIs, "sent under" says that the form is another. Its values may not be."""
        if not self._is_other_api or new.type == "parameters":
            return unequal_values(old.details, new.details)
        echoes = self.echoes or Echoes()
        old_values, new_values = (
            [each for each in own_values(part.details) if str(each).strip() not in answers.texts]
            for part, answers in ((old, echoes.old), (new, echoes.new))
        )
        return unequal_values(old_values, new_values, "values")

    def _may_echo(self, part: Part) -> bool:
        return part.type in ("message", "field") and part.family not in KNOWN.instruction_roles

    def _is_only_echo(self, part: Part, side: _Side) -> bool:
        if self.echoes is None or not self._may_echo(part) or part.family in ("user", "tool"):
            return False
        answers = self.echoes.new if side == "new" else self.echoes.old
        return answers.is_only_quotes(part.text)

    def _is_echoed(self, old: Part, new: Part) -> bool:
        if self._is_other_api and self._is_only_echo(old, "old") and self._is_only_echo(new, "new"):
            return True  # Each API splits an answer into messages in its own way.
        return bool(self.echoes and self._may_echo(new) and self.echoes.explain(old.text, new.text))

    def _pair(self, old: Part, new: Part, *, moved: bool) -> list[Block]:
        place = f"{self.where}, {new.name}"
        if new.type == "parameters":
            blocks = [block_of_lines(new.name, old.text, new.text)]
        elif new.type == "attachment":
            blocks = [self._attachments(place, old, new)]
        elif old.text != new.text and self._is_echoed(old, new):
            self.result.hide(place, ECHO, old.text, new.text)
            blocks = [Block(new.name, old.text, new.text, hidden_because=ECHO)]
        else:
            blocks = compare_text(
                self.result,
                place,
                old.text,
                new.text,
                scope="tools" if new.type == "tool" else _scope(new),
                name=_scope(new),
                lane=new.name,
                sections=_has_sections(old) or _has_sections(new),
                notes=schema_changes(old.definition, new.definition),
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
                _scope(new) if pair.key != _KEYS else "",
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
        place = self._place(part, pair)
        if self.echoes and self._is_echo(part, pair, self.echoes):
            self.result.hide_value(place, ECHO, pair)
        elif _is_long_text(pair):
            name, scope = f"{part.name}, {pair.path}", f"{_scope(part)}, {pair.path}"
            blocks = compare_text(
                self.result, place, pair.old, pair.new, scope=scope, lane=name, sections=True
            )
            return [replace(block, part=name) for block in blocks]
        else:
            self.result.report_value(self.value_kind, place, pair, _scope(part))
        return []

    def _is_echo(self, part: Part, pair: ValuePair, echoes: Echoes) -> bool:
        on_both_sides = pair.old is not ABSENT and pair.new is not ABSENT
        if part.type == "message" and on_both_sides and pair.key in KNOWN.call_id_keys:
            return self._links.is_same_call(pair.old, pair.new)
        # The model answered in other blocks this time, and the client sent them back.
        if pair.path.endswith("]") and not on_both_sides and self._is_only_echo(part, "new"):
            return True
        return echoes.explain_value(pair)

    def _follows_from_answer(self, part: Part, others: list[Part], *, added: bool) -> bool:
        """Is the part there only because the model said more or less? Dropped history is not."""
        own: _Side
        other: _Side
        own, other = ("new", "old") if added else ("old", "new")
        said_on_both_sides = bool(part.text) and self._is_only_echo(part, other)
        return (
            self._is_only_echo(part, own)
            and (self._is_other_api or not said_on_both_sides)
            and any(self._is_only_echo(each, other) for each in others)
        )

    def _unpaired(self, part: Part, others: list[Part], *, added: bool) -> list[Block]:
        place = f"{self.where}, {part.name}"
        blocks = _alone(part, added=added)
        if self._follows_from_answer(part, others, added=added):
            self.result.hide(place, ECHO, *(("", part.text) if added else (part.text, "")))
            for block in blocks:
                block.hunks, block.hidden_because = [], ECHO
            return blocks
        spans, scope = spans_of(part.text), _scope(part)
        if blocks[0].derived and not added:
            # It is reported as a whole, so it is shown as a whole.
            blocks = [replace(block_of(part.name, part.text, None), part=part.name)]
        declared = lane_texts(spans)
        for lane, text in declared.items():
            where, name = f"{place}, lane {lane}", f"lane {lane}"
            if added:
                report_added(self.result, where, lane, len(text), (lane,), name)
            else:
                report_removed(self.result, where, lane, text, (lane,), name)
        details = "" if is_plain(part) else compact(readable(part.details))
        if added and part.attachment:
            # Its edit is of the kind that a card cannot show.
            report_added(self.result, place, part.name, len(part.text), None, part.name)
            edit = Edit.of(Kind.ATTACHMENT_CHANGED, part.attachment.sha256, "new attachment")
            self.result.note(replace(edit, added=part.text), place)
        elif added:
            if not declared or details:
                text = "\n".join(filter(None, ("" if declared else part.text, details)))
                facts = (part.family, text)
                report_added(self.result, place, part.name, len(part.text), facts, part.name, text)
            for block in blocks if declared else ():
                note_edits(self.result, Kind.TEXT_CHANGED, block, scope, place)
        elif not declared or any(span.text.strip() for span in spans if span.lane is None):
            report_removed(self.result, place, part.name, part.text, (part.family,), scope, details)
        return blocks


def _is_long_text(pair: ValuePair) -> bool:
    sides = pair.old, pair.new
    return all(type(each) is str and not is_blob(each) for each in sides) and any(
        map(is_prose, sides)
    )


def _has_sections(part: Part) -> bool:
    is_prompt = part.type in ("system", "field") or part.family in KNOWN.instruction_roles
    return is_prompt or (part.type != "tool" and len(part.text) >= _LONG_MESSAGE)


def _can_move(item: Item) -> bool:
    return isinstance(item.family, tuple) and item.family[0] != "message"


def _scope(part: Part) -> str:
    return f"{part.family} message" if part.type == "message" else part.family
