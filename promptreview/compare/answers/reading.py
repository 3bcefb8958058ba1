"""A response, streamed or not, put together as one answer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest

from promptreview.compare.answers.tokens import Usage
from promptreview.formats.documents import Body, Json
from promptreview.formats.jsontext import compact, unfold
from promptreview.providers import KNOWN
from promptreview.providers.answer_format import AnswerFormat, CallPaths, UsagePaths
from promptreview.providers.paths import pick, pick_all

# A stream may start with events that say nothing of its format, such as a content filter's.
_FIRST_EVENTS = 5
# A larger count is nonsense, and would overflow a price.
_MOST_TOKENS = 10**12


@dataclass
class ToolCall:
    name: str
    paths: CallPaths
    id: Json = None
    # The arguments: pieces of JSON text, or in `value` the object that some APIs send.
    pieces: list[str] = field(default_factory=list)
    value: Json = None

    @property
    def arguments(self) -> str:
        return "".join(self.pieces) or ("" if self.value is None else compact(self.value))

    @property
    def verb(self) -> str:
        return "calls" if self.paths.is_call else "gives"

    @property
    def is_broken(self) -> bool:
        text = "".join(self.pieces).strip()
        return self.paths.takes_json and text not in ("", "null") and unfold(text) == text


@dataclass(frozen=True)
class Answer:
    format: AnswerFormat
    text: str
    thinking: str
    refusal: str
    calls: list[ToolCall]
    has_other_content: bool
    finish_reason: str
    model: str
    usage: Usage | None

    @property
    def is_empty(self) -> bool:
        return not (self.text.strip() or self.calls or self.has_other_content)

    @property
    def said(self) -> tuple[str, list[tuple[str, Json]]]:
        return self.text, [(call.name, unfold(call.arguments)) for call in self.calls]


def read_answer(body: Body, expected: AnswerFormat | None = None) -> Answer | None:
    """None if the body is no model's answer.

    `expected` is the format to use if none is recognised, as happens with a broken answer.
    """
    events = events_of(body)
    known = (each for each in KNOWN.answer_formats if pick_all(events[:_FIRST_EVENTS], each.marks))
    found = next(known, expected if body.kind in ("json", "stream") else None)
    if found is None:
        return None
    if found.event_wrappers:
        events = [_unwrapped(event, found.event_wrappers) for event in events]
    answer = _put_together(events, found)
    if found.whole and (wholes := pick_all(events, [found.whole])):
        whole = _put_together(wholes[-1:], found)
        if not whole.is_empty:
            return replace(
                whole,
                finish_reason=whole.finish_reason or answer.finish_reason,
                model=whole.model or answer.model,
                usage=whole.usage or answer.usage,
            )
    return answer


def events_of(body: Body) -> list[Json]:
    if body.kind == "json":
        # Gemini streams one JSON array, unless it is asked for server-sent events.
        return body.value if isinstance(body.value, list) else [body.value]
    if body.kind != "stream":
        return []
    return [
        event if isinstance(event, dict) else {"event": name, "data": event}
        for event, name in zip_longest(body.value, body.event_names, fillvalue="")
    ]


def _unwrapped(event: Json, wrappers: Sequence[str]) -> Json:
    inner = pick_all([event], wrappers)
    return inner[0] if inner and len(event) == 1 else event


def _put_together(events: list[Json], paths: AnswerFormat) -> Answer:
    return Answer(
        paths,
        _joined(events, paths.text),
        _joined(events, paths.thinking),
        _joined(events, paths.refusal),
        _calls(pick_all(events, paths.items), paths.calls),
        any(pick_all(events, paths.other_content)),
        _last(events, paths.finish_reason),
        _last(events, paths.model),
        _usage(events, paths.usage),
    )


def _joined(events: list[Json], paths: Sequence[str]) -> str:
    return "".join(piece for piece in pick_all(events, paths) if isinstance(piece, str))


def _last(events: list[Json], paths: Sequence[str]) -> str:
    for event in reversed(events):
        if value := next(filter(None, pick_all([event], paths)), None):
            return value if isinstance(value, str) else "done"
    return ""


def _calls(items: list[Json], all_paths: Sequence[CallPaths]) -> list[ToolCall]:
    calls: list[ToolCall] = []
    by_position: dict[str, ToolCall] = {}
    for paths, piece in _pieces(items, all_paths):
        name = " ".join(str(word) for word in pick_all([piece], paths.name.split()) if word)
        arguments, position, call_id = (
            next(iter(pick(piece, path)), None)
            for path in (paths.arguments, paths.position, paths.id)
        )
        if paths.without and isinstance(arguments, dict):
            arguments = {key: each for key, each in arguments.items() if key not in paths.without}
        call = by_position.get(str(position))
        # Some servers repeat the name in each piece, and some give each call position 0.
        continues = (
            call is not None
            and position is not None
            and name == call.name
            and (call_id == call.id if call_id else call.is_broken or not call.arguments)
        )
        if name and not continues:
            call = by_position[str(position)] = ToolCall(name, paths, call_id)
            calls.append(call)
        if call and isinstance(arguments, str):
            call.pieces.append(arguments)
        elif call and arguments is not None:
            call.value = arguments
    return calls


def _pieces(items: list[Json], all_paths: Sequence[CallPaths]) -> Iterator[tuple[CallPaths, Json]]:
    """Each call or piece of one, with the first paths that find it."""
    for item in items:
        taken: set[int] = set()
        for paths in all_paths:
            found = [piece for piece in pick(item, paths.at) if id(piece) not in taken]
            taken.update(map(id, found))
            yield from ((paths, piece) for piece in found)


def _usage(events: list[Json], paths: UsagePaths) -> Usage | None:
    # A later count replaces an earlier one, since streams report running totals. A zero does not.
    reported: dict[str, Json] = {}
    for report in pick_all(events, paths.at):
        if isinstance(report, dict):
            reported |= {key: each for key, each in report.items() if each or key not in reported}

    def count(names: Sequence[str]) -> int:
        return sum(map(int, filter(_is_count, pick_all([reported], names))))

    sent = count(paths.input)
    if not sent:
        return None
    # xAI counts reasoning in the total only.
    written = max(count(paths.output), count(paths.total) - sent)
    return Usage(sent, written, count(paths.cache_read), reported, paths.read_as)


def _is_count(value: Json) -> bool:
    return isinstance(value, int | float) and 0 < value < _MOST_TOKENS
