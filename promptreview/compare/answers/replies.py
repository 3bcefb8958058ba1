"""What came back for one request, and what is wrong with it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from typing import NamedTuple

from promptreview.compare.answers.reading import Answer, events_of, read_answer
from promptreview.compare.answers.stop_reasons import stops_early
from promptreview.formats.documents import Json, Response
from promptreview.formats.jsontext import compact
from promptreview.providers import KNOWN
from promptreview.providers.answer_format import AnswerFormat
from promptreview.providers.paths import pick_all

_ERROR_EVENT = re.compile("|".join(KNOWN.error_events))
_FAILURE = re.compile("|".join(KNOWN.failure_patterns), re.IGNORECASE)
_FAILURE_STATUSES = (401, 402, 403, 408, 429)
_LONGEST_ERROR = 2000


class Problem(NamedTuple):
    # `name` goes into the key of a drift item, so it must not change. `message` may.
    name: str
    where: str
    message: str


UNFINISHED = Problem("unfinished", "finish reason", "the answer ends with no finish reason")
REFUSED = Problem("refusal", "refusal", "the model refuses")
NOT_CLOSED = Problem("not closed", "[DONE]", "the stream ends with no closing frame")


@dataclass(frozen=True)
class Reply:
    response: Response
    expected: AnswerFormat | None = None

    @cached_property
    def answer(self) -> Answer | None:
        is_success = self.response.status // 100 == 2
        return read_answer(self.response.body, self.expected) if is_success else None

    @cached_property
    def error(self) -> str:
        """What an error's body says, or an error inside a successful answer."""
        body = self.response.body
        if self.response.status >= 400:
            return _as_text(body.value)
        if body.kind not in ("json", "stream"):
            return ""
        events = body.value if self._is_streamed else [body.value]
        # Most streams have none, and one search of all events shows that.
        paths = [path for path in KNOWN.error_paths if pick_all(events, [path])]
        for event, name in zip_longest(events, body.event_names, fillvalue=""):
            fields = event if isinstance(event, dict) else {}
            if paths and (error := next(filter(None, pick_all([event], paths)), None)):
                return _as_text(error)
            if label := next(filter(_ERROR_EVENT.fullmatch, (name, str(fields.get("type")))), ""):
                inner = fields.get("response")
                said = inner.get("error") if isinstance(inner, dict) else event
                return f"{label}: {_as_text(said)}"
        if self.answer and self.answer.finish_reason in self.answer.format.failed:
            return f"it finished with {self.answer.finish_reason}"
        return ""

    @property
    def has_failed(self) -> bool:
        """A bad key or a busy provider, which does not mean that the API has changed."""
        status = self.response.status
        return status in _FAILURE_STATUSES or status >= 500 or bool(_FAILURE.search(self.error))

    @cached_property
    def problems(self) -> list[Problem]:
        return list(self._problems()) if self.response.status // 100 == 2 else []

    @property
    def _is_streamed(self) -> bool:
        body = self.response.body
        return body.kind == "stream" or (isinstance(body.value, list) and self.answer is not None)

    def _problems(self) -> Iterator[Problem]:
        answer = self.answer
        if self.error:
            yield Problem("error", "error", "the answer holds an error")
        elif answer is None or answer.finish_reason in answer.format.not_ready:
            return
        elif answer.refusal.strip() or answer.finish_reason in answer.format.refused:
            yield REFUSED
        elif answer.is_empty:
            yield Problem("empty", answer.format.place, "the answer has no text and no tool call")
        elif answer.format.finish_reason and not answer.finish_reason and self._is_streamed:
            yield UNFINISHED
        for name in dict.fromkeys(c.name for c in (answer.calls if answer else []) if c.is_broken):
            yield Problem("arguments", f"arguments of {name}", "they are not JSON")


class Replies(NamedTuple):
    """The two replies to one request. A side that lacks the request, or a response, has None."""

    old: Reply | None = None
    new: Reply | None = None

    @classmethod
    def of(cls, old: Response | None, new: Response | None) -> "Replies":
        before = Reply(old) if old else None
        expected = before.answer.format if before and before.answer else None
        return cls(before, Reply(new, expected) if new else None)

    @property
    def answers(self) -> tuple[Answer | None, Answer | None]:
        old, new = (reply.answer if reply else None for reply in self)
        return old, new

    @property
    def differ(self) -> bool:
        old, new = (answer and answer.said for answer in self.answers)
        return old != new

    @property
    def new_problems(self) -> list[Problem]:
        """A test may record a broken answer on purpose, so only what is new counts."""
        old, new = self
        if old is None or new is None:
            return new.problems if new else []
        problems = [each for each in new.problems if each not in old.problems]
        if problems or new.error:
            return problems
        # Some servers never send a finish reason or [DONE]. Report them only if they used to come.
        before, now = old.response.body, new.response.body
        if old.answer and old.answer.finish_reason and new.answer:
            if not new.answer.finish_reason:
                return [UNFINISHED]
        elif before.kind == "stream" and stops_early(events_of(before), events_of(now)):
            return [UNFINISHED]
        return (
            [NOT_CLOSED] if before.says_done and now.kind == "stream" and not now.says_done else []
        )

    @property
    def is_failed_recording(self) -> bool:
        """A test may record a failure on purpose, so the same failure again does not count."""
        if not (self.old and self.new and self.new.has_failed):
            return False
        return not self.old.has_failed or self.old.response.status != self.new.response.status


def _as_text(value: Json) -> str:
    return (value if isinstance(value, str) else compact(value))[:_LONGEST_ERROR]
