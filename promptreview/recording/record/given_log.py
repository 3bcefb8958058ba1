"""The results of one call's `given`s: collected while it is recorded."""

import asyncio
import threading
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from promptreview import credentials
from promptreview.formats.documents import Json
from promptreview.formats.prompt import given_key
from promptreview.recording.codec.encoding import Encoder
from promptreview.recording.codec.supported_types import UnrecordableError
from promptreview.recording.record.scrubbing import Scrubber

_PLAIN_DATA = (
    "Have the function return plain data, a dataclass or a pydantic model: list(…) of a generator, "
    "list(….values()) of a query, the fields of a model instance. Await an async function with "
    "promptreview.agiven. Or set `capture = true` to pin the request that is sent"
)


@dataclass
class GivenCall:
    """One call of `given`."""

    name: str
    # The task or thread that called it.
    asker: object
    # Tasks start in the order they were created, so each task's first call has a fixed place.
    is_first_in_task: bool
    finished: bool = False
    result: Json = None


class GivenLog:
    """Errors are kept until `as_state` is called, so that none reaches the product."""

    def __init__(self, scrubber: Scrubber) -> None:
        self.secrets: list[str] = []
        self._scrubber = scrubber
        self._calls: list[GivenCall] = []
        self._askers: set[object] = set()
        self._problems: list[Exception] = []

    def begin(self, name: str) -> GivenCall:
        task = None
        with suppress(RuntimeError):
            task = asyncio.current_task()
        call = GivenCall(
            name, task or threading.current_thread(), bool(task) and task not in self._askers
        )
        self._askers.add(call.asker)
        self._calls.append(call)
        return call

    def returned(self, call: GivenCall, result: object) -> None:
        self._finish(call, lambda encoder: encoder.encode(result, given_key(call.name)))

    def raised(self, call: GivenCall, error: Exception) -> None:
        self._finish(call, lambda encoder: encoder.error(error, given_key(call.name)))

    def refuse(self, reason: str) -> None:
        self._problems.append(UnrecordableError(reason))

    def results(self) -> list[Json]:
        return [call.result for call in self._calls]

    def as_state(self) -> dict[str, Json]:
        """Each name's results, in the order of the calls."""
        if self._problems:
            raise self._problems[0]
        by_name: dict[str, list[GivenCall]] = defaultdict(list)
        for call in self._calls:
            by_name[call.name].append(call)
        for name, calls in by_name.items():
            _check_order(name, calls)
        return {
            self._clean(given_key(name)): [call.result for call in by_name[name]]
            for name in sorted(by_name)
        }

    def _finish(self, call: GivenCall, encode: Callable[[Encoder], Json]) -> None:
        """Encoded now, before the builder can change the result."""
        encoder = Encoder(self._clean, remedy=_PLAIN_DATA)
        try:
            call.result = encode(encoder)
            if found := list(credentials.in_value("", {call.name: call.result})):
                self.secrets += [secret.value for secret in found]
                call.result = encode(encoder)
        except Exception as error:
            self._problems.append(error)
        call.finished = True

    def _clean(self, text: str) -> str:
        return self._scrubber.clean(text, tuple(self.secrets))


def _check_order(name: str, calls: list[GivenCall]) -> None:
    """Replay hands the results back in order, so that order must not depend on timing."""
    if not all(call.finished for call in calls):
        raise UnrecordableError(f"given({name!r}) was cancelled, or ran past the end of the call")
    has_order = len({each.asker for each in calls}) == 1 or all(
        each.is_first_in_task for each in calls
    )
    if not has_order and any(each.result != calls[0].result for each in calls):
        raise UnrecordableError(
            f"given({name!r}) gave different results to several threads or tasks, so replay could "
            f'not tell whose is whose. Give each its own name, as in f"{name} {{key}}"'
        )
