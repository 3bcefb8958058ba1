"""Two cassettes: requests byte for byte, responses by shape."""

import re
from collections import defaultdict
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from promptreview.compare.answers.called_tools import compare_called_tools
from promptreview.compare.answers.findings import broken_answer, model_changed, other_words
from promptreview.compare.answers.replies import Replies
from promptreview.compare.chat.attachments import Attachment
from promptreview.compare.chat.comparing import compare_chats
from promptreview.compare.chat.unpaired import blocks_alone, note_new_attachments
from promptreview.compare.findings import Finding
from promptreview.compare.http.addresses import endpoint, model_asked, route
from promptreview.compare.http.echoes import Echoes
from promptreview.compare.http.given import split_given
from promptreview.compare.http.requests import (
    body_texts,
    compare_requests,
    request_alone,
    request_line,
    request_texts,
)
from promptreview.compare.http.responses import compare_responses, without_masked
from promptreview.compare.kinds import Kind
from promptreview.compare.matching.requests import pair_interactions
from promptreview.compare.other_fields import compare_unread_of_interaction
from promptreview.compare.prompts import masked
from promptreview.compare.result import Block, Comparison, Section
from promptreview.compare.values import as_text
from promptreview.formats.documents import Captured, Cassette, Interaction
from promptreview.providers import KNOWN

REQUEST_CHANGED_TOO = "the request changed too, so this may be your own doing"
GIVEN = "given to the model"
_FACT_NAMES = ("recorded", "now", "value", "renamed_to")


class _Seen(NamedTuple):
    finding: Finding
    number: int
    request_changed: bool


class _Sent:
    """What one cassette's requests hold. It is worked out only if a request came or went."""

    def __init__(self, cassette: Cassette) -> None:
        self._all = cassette.interactions

    @cached_property
    def texts(self) -> set[str]:
        return {text for each in self._all for text in _texts(each)}

    @cached_property
    def attachments(self) -> set[Attachment | None]:
        blocks = (block for each in self._all for block in _alone(each, added=True))
        return {block.new_attachment for block in blocks}

    @cached_property
    def requests(self) -> set[tuple[str, ...]]:
        return {(request_line(each.request), *_texts(each)) for each in self._all}


def compare_cassettes(result: Comparison, old: Cassette, new: Cassette) -> None:
    echoes = Echoes()
    old_sent, new_sent = _Sent(old), _Sent(new)
    seen: list[_Seen] = []
    all_replies: list[tuple[int, Replies]] = []
    for step, (old_index, new_index, moved) in enumerate(
        pair_interactions(old.interactions, new.interactions)
    ):
        before = None if old_index is None else old.interactions[old_index]
        now = None if new_index is None else new.interactions[new_index]
        number = ((old_index if new_index is None else new_index) or 0) + 1
        section = request_section(number, before, now)
        result.sections.append(section)
        replies = _without_masked(result, section.replies)
        if before and now:
            seen += _paired(result, number, before, now, section, replies, echoes)
            compare_unread_of_interaction(result, number, before, now)
        elif now:
            _unpaired(result, section, now, old_sent, added=True)
            seen += (_Seen(each, number, False) for each in broken_answer(replies))
        elif before:
            _unpaired(result, section, before, new_sent, added=False)
        if moved:
            result.hide(
                section.name, "another order", f"request {(old_index or 0) + 1}", section.name
            )
        all_replies.append((number, replies))
        for side, interaction in ((echoes.old, before), (echoes.new, now)):
            if interaction:
                side.add(step, interaction)
    _report_once(result, seen)
    if result.rules.settings.compare_called_tools:
        compare_called_tools(result, all_replies)
    for _, replies in [] if result.edits else all_replies:
        for edit in other_words(replies):
            result.note(edit)


def _report_once(result: Comparison, all_seen: list[_Seen]) -> None:
    """One finding for each path, however many interactions show it."""
    seen_in: dict[tuple[str, tuple[object, ...]], list[_Seen]] = defaultdict(list)
    for seen in all_seen:
        seen_in[seen.finding.kind, _facts(seen.finding)].append(seen)
    for (_, facts), each in seen_in.items():
        finding = each[0].finding
        details = finding.details | {"interactions": sorted({seen.number for seen in each})}
        if all(seen.request_changed for seen in each):
            details["note"] = REQUEST_CHANGED_TOO
        path = answer_path(finding.where)
        # Leave the event's type out, so that one change in several kinds of event is one edit.
        name = path if finding.where.startswith("[") else finding.where
        title = f"{name}: {finding.message}"
        facts = tuple(answer_path(each) if isinstance(each, str) else each for each in facts)
        result.report(replace(finding, details=details), facts, title=title, name=name)


def _paired(
    result: Comparison,
    number: int,
    old: Interaction,
    new: Interaction,
    section: Section,
    replies: Replies,
    echoes: Echoes,
) -> list[_Seen]:
    reported = len(result.findings)
    section.blocks = compare_requests(result, section.name, old.request, new.request, echoes)
    request_changed = len(result.findings) > reported
    statuses = {each.response and each.response.status for each in (old, new)}
    (old_given, old), (new_given, new) = split_given(old), split_given(new)
    # An error in their place is the finding.
    if (old_given or new_given) and len(statuses) == 1 and not (replies.new and replies.new.error):
        where = f"response {number}"
        sides = masked(result, where, old_given, new_given)
        blocks = compare_chats(result, where, *sides, Kind.VALUE_CHANGED)
        result.sections.append(Section(where, blocks, detail=GIVEN))
    elif old_given != new_given:
        result.hide(f"response {number}", GIVEN, as_text(old_given), as_text(new_given))
    if route(old.request) != route(new.request) and len(statuses) == 1:
        result.hide(f"response {number}", "the answer of another endpoint")
        # It may answer in a format that we do not know, and close its streams in another way.
        findings = list(broken_answer(Replies.of(None, new.response)))
    else:
        findings = compare_responses(
            result, f"response {number}", old.response, new.response, replies
        )
    if model_asked(old.request) == model_asked(new.request):
        findings += model_changed(replies)
    return [_Seen(each, number, request_changed) for each in findings]


def _without_masked(result: Comparison, replies: Replies) -> Replies:
    if not result.rules.settings.mask_paths:
        return replies
    old, new = (
        replace(each.response, body=without_masked(result, each.response.body)) if each else None
        for each in replies
    )
    return Replies.of(old, new)


def answer_path(path: str) -> str:
    """A stream's path as in a whole answer: `choices[].delta` becomes `choices[].message`."""
    for start, replacement in KNOWN.answer_paths:
        path = re.sub(f"^(?:{start})", replacement, path)
    return path


def _facts(finding: Finding) -> tuple[object, ...]:
    """The identity of a finding, which is the same in other responses and in later re-records."""
    return finding.where, *(finding.details.get(name) for name in _FACT_NAMES)


def request_section(number: int, old: Interaction | None, new: Interaction | None) -> Section:
    """The section for one request and its answers. Blocks are filled in only if it is unpaired."""
    requests = (old.request if old else None, new.request if new else None)
    shown = requests[1] or requests[0]
    assert shown is not None
    only = None if old and new else old or new
    return Section(
        f"request {number}",
        _alone(only, added=new is not None) if only else [],
        detail=endpoint(shown),
        requests=requests,
        replies=Replies.of(old.response if old else None, new.response if new else None),
    )


def _alone(interaction: Interaction, *, added: bool) -> list[Block]:
    given = split_given(interaction).body
    blocks = blocks_alone(given, added=added) if given else []
    return request_alone(interaction.request, added=added) + blocks


def _texts(interaction: Interaction) -> list[str]:
    given = split_given(interaction).body
    return request_texts(interaction.request) + (body_texts(given) if given else [])


def report_undecodable(result: Comparison, cassette: Cassette, side: str) -> None:
    for number, interaction in enumerate(cassette.interactions, 1):
        for name, message in (("request", interaction.request), ("response", interaction.response)):
            if message and message.body.kind == "undecodable":
                text = (
                    f"the {side} body cannot be decoded, so it was not compared: "
                    f"{message.body.problem}"
                )
                finding = Finding.of(Kind.UNREADABLE, f"{name} {number}", text)
                result.report(finding, (message.body.value,))


def _unpaired(
    result: Comparison, section: Section, interaction: Interaction, other: _Sent, *, added: bool
) -> None:
    request = interaction.request
    kind, verb = (
        (Kind.INTERACTION_ADDED, "added") if added else (Kind.INTERACTION_REMOVED, "removed")
    )
    line, texts = request_line(request), _texts(interaction)
    repeats = (line, *texts) in other.requests
    code = interaction.response.status if interaction.response else None
    status = "" if isinstance(result.new, Captured) else f" ({code or 'no response'})"
    name = interaction.name or line or "an entry"
    message = f"{verb}: {name}{status}" + ", a repeated request" * repeats
    finding = Finding.of(kind, section.name, message, "info" if repeats else None)
    # A request repeats the whole conversation so far. Show only what the other side never sent.
    own = [text for text in texts if text not in other.texts]
    shown = "" if repeats else "\n".join(own or texts)
    result.report(
        finding, (line, code, repeats), title=f"request {message}", name=line, **{verb: shown}
    )
    files = (block for block in section.blocks if block.new_attachment)
    unseen = (block for block in files if block.new_attachment not in other.attachments)
    note_new_attachments(result, section.name, unseen)
