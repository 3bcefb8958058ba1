"""Comparing the fields that the readers left in `unread`.

A recorder's own notes, such as times and ids, are hidden. Anything else may be something that the
product sent or wrote, and is a finding.
"""

import re
from collections import Counter
from collections.abc import Iterator

from promptreview.compare.kinds import Kind
from promptreview.compare.prompts import masked
from promptreview.compare.result import Block, Comparison, Section
from promptreview.compare.text.comparing import compare_text
from promptreview.compare.values import ABSENT, ValuePair, child_path, unequal_values
from promptreview.formats.documents import (
    Call,
    Document,
    Interaction,
    Json,
    Prompt,
    Snapshot,
    Unreadable,
)
from promptreview.formats.leftovers import COMMENTS

BOOKKEEPING = "the recorder's own notes"
ONLY_LAYOUT = "only how the file is laid out or packed"
WRITTEN_OTHERWISE = "written or packed in another way"

# Names are matched in lower case, without underscores and hyphens.
_ABOUT_THE_WIRE = (
    r"proto(col|major|minor)?|httpversion|(content|body|headers)(length|size)|(transfer)?encoding"
    r"|isbinary|cookies|mimetype|remoteaddr|clientip|browserproxyrequest"
    r"|loggeddate(string)?|(recorded|sent)at|timestamp"
)
_ANYWHERE = re.compile(
    r"(recorded|created|updated|started|ended|finished|completed|received)(at|datetime)?|ts?|at"
    r"|(chunk|response|total|start|end)?"
    r"(times?|timestamps?|timings?|durations?|delays?|latency|elapsed|offset)(ms|s|seconds|unixnano)?"
    # What a tracer and the .NET test proxy make up for each run.
    r"|(trace|span|parent|parentspan)id|randomseed|datetimeoffsetnow"
)
_RECORDERS_MAPPINGS = re.compile(
    r"log|meta|(stored)?body|content|postdata|nodes|\w*(chunks|events|frames)|stream|sse"
)
# Hide less in a request, where an `id` or a `version` may well be the product's.
_IN_REQUEST = re.compile(_ABOUT_THE_WIRE)
# Outside a cassette, a plain `version` may be that of the prompt or the agent.
_IN_PROMPT = re.compile(
    rf"{_ANYWHERE.pattern}|(format|recorder)version|recorder|recordedwith|id|uuid"
)
_ELSEWHERE = re.compile(
    _ABOUT_THE_WIRE + f"|{_IN_PROMPT.pattern}"
    # Which recorder.
    r"|(schema|cassette)?version|creator|browser|date"
    # How it finds an entry again.
    r"|(request|body)?(hash|fingerprint)|order|index|seq|step|insertionindex|total"
    r"|recordingname|persistent|scenarioname|(required|new)scenariostate|bodyfilename"
    # What it noted about the connection and the response.
    r"|status(text|message)|reason(phrase)?|size|compression|uncompressed|responseisbinary"
    r"|isstream(ing)?|trailers?|redirecturl|cache|pages|pageref|serveripaddress|connection"
    r"|wasmatched|stubmapping|responsedefinition|fromconfiguredstub|subevents|requestjournaldisabled"
)
_IN_RESPONSE = re.compile(
    rf"{_ELSEWHERE.pattern}|status|message|ok|url|requestid|retry|stream(ed|ing)?|idsandcomments|partheaders"
)
_IN_SNAPSHOT = re.compile(
    rf"{_IN_PROMPT.pattern}|index|step|type|kind|edges|result|output|resulthash"
)
_WORD = re.compile(r"""[^\s"',:\[\]{}]+""")


def compare_unread(result: Comparison, old: Document | None, new: Document | None) -> None:
    """What stands outside the interactions, calls or outputs."""
    old_rest, new_rest = (
        {} if each is None or isinstance(each, Unreadable) else dict(each.unread)
        for each in (old, new)
    )
    old_comments, new_comments = (rest.pop(COMMENTS, []) for rest in (old_rest, new_rest))
    if old_comments != new_comments:
        result.hide(COMMENTS, "no program reads them", *_own_lines(old_comments, new_comments))
    if isinstance(new, Snapshot):
        _compare(result, "run", old_rest, new_rest, Kind.CONTEXT_CHANGED, _IN_SNAPSHOT)
    else:
        notes = _IN_PROMPT if isinstance(new, Prompt) else _ELSEWHERE
        _compare(result, "file", old_rest, new_rest, Kind.VALUE_CHANGED, notes)


def compare_unread_of_call(result: Comparison, where: str, old: Call, new: Call) -> None:
    _compare(result, where, old.unread, new.unread, Kind.ARGUMENT_CHANGED, _IN_SNAPSHOT)


def compare_unread_of_interaction(
    result: Comparison, number: int, old: Interaction, new: Interaction
) -> None:
    requests, responses, rests = zip(_split(old), _split(new), strict=True)
    _compare(result, f"request {number}", *requests, Kind.REQUEST_CHANGED, _IN_REQUEST)
    _compare(result, f"response {number}", *responses, Kind.VALUE_CHANGED, _IN_RESPONSE)
    _compare(result, f"interaction {number}", *rests, Kind.VALUE_CHANGED, _ELSEWHERE)


def hide_the_rest(result: Comparison, path: str, old_text: str, new_text: str) -> None:
    """For files that differ with nothing to report: notes whether only their layout differs."""
    old_words, new_words = (Counter(_WORD.findall(text)) for text in (old_text, new_text))
    if old_words == new_words and result.old == result.new and not result.secrets:
        result.hide(path, ONLY_LAYOUT)
    else:
        lines = _own_lines(old_text.splitlines(), new_text.splitlines())
        result.hide(path, WRITTEN_OTHERWISE, *lines)


def _split(interaction: Interaction) -> tuple[Json, Json, Json]:
    """What is left of the request, of the response, and of the entry around them."""
    rest = dict(interaction.unread)
    request = _take(rest, "request") | interaction.request.body.unread
    response = _take(rest, "response")
    if interaction.response:
        response = response | interaction.response.body.unread
    # WireMock names a stub after its address, and makes the name unique.
    if "uuid" in rest and "name" in rest:
        rest["recording name"] = rest.pop("name")
    return request, response, rest


def _take(rest: dict[str, Json], key: str) -> Json:
    return rest.pop(key) if isinstance(rest.get(key), dict) else {}


def _own_lines(old: list[str], new: list[str]) -> tuple[str, str]:
    """The lines that only one side has."""
    old_count, new_count = Counter(old), Counter(new)
    return "\n".join(old_count - new_count), "\n".join(new_count - old_count)


def _compare(
    result: Comparison, where: str, old: Json, new: Json, kind: Kind, notes: re.Pattern[str]
) -> None:
    if not old and not new:
        return
    blocks: list[Block] = []
    scope = where.partition(" ")[0]
    for pair, is_note in _differences(*masked(result, where, old, new), notes):
        place, reported = f"{where}, {pair.path}", len(result.findings)
        if is_note:
            result.hide_value(place, BOOKKEEPING, pair)
        elif pair.is_prose:
            named = f"{scope}, {pair.path}"
            blocks += compare_text(result, place, pair.old, pair.new, scope=named, sections=True)
        else:
            result.report_value(kind, place, pair, scope)
            if said := result.said_since(reported, place):
                blocks.append(Block(pair.path, "", "", notes=said))
    if blocks:
        result.sections.append(Section(where, blocks, detail="other fields"))


def _is_named(names: re.Pattern[str], key: str) -> bool:
    return names.fullmatch(re.sub(r"[ _-]", "", key.lower())) is not None


def _differences(
    old: Json, new: Json, notes: re.Pattern[str], path: str = "", key: str = ""
) -> Iterator[tuple[ValuePair, bool]]:
    """Each difference, and whether it is a recorder's note. A whole note is one difference."""
    if _is_named(notes, key):
        if any(unequal_values(old, new)):
            yield ValuePair(path, key, old, new), True
    elif all(side is ABSENT or isinstance(side, dict) for side in (old, new)):
        old, new = ({} if side is ABSENT else side for side in (old, new))
        # In a mapping that no recorder is known to write, `id` or `version` may mean anything.
        inner = notes if not path or _is_named(_RECORDERS_MAPPINGS, key) else _ANYWHERE
        for name in old | new:
            sides = old.get(name, ABSENT), new.get(name, ABSENT)
            yield from _differences(*sides, inner, child_path(path, name), name)
    else:
        yield from ((pair, False) for pair in unequal_values(old, new, path, key))
