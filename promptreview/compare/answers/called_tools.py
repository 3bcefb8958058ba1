"""The tools that the model called, over a whole cassette. Only their names and order count."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from promptreview.compare.answers.replies import Replies
from promptreview.compare.findings import Finding
from promptreview.compare.kinds import Kind
from promptreview.compare.matching.pairing import Item, align
from promptreview.compare.result import Comparison


class _Call(NamedTuple):
    name: str
    verb: str
    response: int


def compare_called_tools(result: Comparison, replies: Sequence[tuple[int, Replies]]) -> None:
    """Over all responses together: a model may split the same calls over more turns."""
    only = result.rules.settings.only_tools
    old: list[_Call] = []
    new: list[_Call] = []
    for number, pair in replies:
        if pair.is_failed_recording:
            return
        if pair.new and pair.new.error:
            continue  # The error is the finding.
        for side, answer in zip((old, new), pair.answers, strict=True):
            side += (
                _Call(call.name, call.verb, number)
                for call in (answer.calls if answer else [])
                if not call.paths.run_by_provider and (not only or call.name in only)
            )
    old_times, new_times = (Counter(call.name for call in side) for side in (old, new))
    # Calling a tool again in an added request is already reported as that added request.
    more_requests = sum(bool(pair.new) - bool(pair.old) for _, pair in replies)
    is_reported_already = more_requests >= (new_times - old_times).total()
    reported = {(Kind.CALL_ADDED, name) for name in old_times if is_reported_already}
    for old_at, new_at, moved in align(*([Item(c.name) for c in side] for side in (old, new))):
        call = old[old_at] if new_at is None and old_at is not None else new[new_at or 0]
        if new_at is None or old_at is None:
            kind = Kind.CALL_REMOVED if new_at is None else Kind.CALL_ADDED
            facts: tuple[object, ...] = (old_times[call.name], new_times[call.name])
            message = _how_often(call, old_times[call.name], new_times[call.name])
        elif moved:
            kind, before = Kind.CALL_MOVED, new[new_at - 1].name if new_at else ""
            facts = (before,)
            place = f"after {before}" if before else "first"
            message = f"the model now {call.verb} {call.name} {place}"
        else:
            continue
        if (kind, call.name) not in reported:
            reported.add((kind, call.name))
            where = f"response {call.response}, call {call.name}"
            # What an unknown kind of item means is for a person to say, so it is never urgent.
            severity = kind.severity if call.verb == "calls" else "review"
            finding = Finding.of(kind, where, message, severity, tool=call.name)
            result.report(finding, ("model", call.name, *facts), title=f"T{message[1:]}")


def _how_often(call: _Call, old: int, new: int) -> str:
    does = f"{call.verb} {call.name}"
    if not new:
        return f"the model no longer {does}"
    if not old:
        return f"the model now {does}" + (f" {_times(new)}" if new > 1 else "")
    return f"the model {does} {_times(new)}, not {_times(old)}"


def _times(number: int) -> str:
    return {1: "once", 2: "twice"}.get(number, f"{number:,} times")
