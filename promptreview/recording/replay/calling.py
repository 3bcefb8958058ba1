"""Calling a builder with a fixture's input and state."""

import asyncio
import inspect
import sys
import threading
from collections import Counter
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import cache
from typing import Any

from promptreview.formats.documents import Json, Prompt
from promptreview.formats.jsontext import compact
from promptreview.formats.prompt import split_given
from promptreview.recording.codec.decoding import Decoder, loaded_class
from promptreview.recording.codec.encoding import Encoder
from promptreview.recording.codec.frameworks import IdAndTimeMasker
from promptreview.recording.codec.names import name_of
from promptreview.recording.codec.supported_types import RAISED, UnrecordableError
from promptreview.recording.record import given
from promptreview.recording.record.builders import Builder, is_generator, self_parameter
from promptreview.recording.record.call_recorder import outputs_of
from promptreview.recording.record.marks import BuilderCall, current_call
from promptreview.recording.record.scrubbing import Scrubber
from promptreview.recording.record.state import with_state
from promptreview.recording.replay.guards import Stopper, without_models
from promptreview.wording import count


def call_builder(
    builder: Builder, recorded: Prompt, scrubber: Scrubber
) -> tuple[str, dict[str, Json]]:
    """The label and the outputs that the builder gives now."""
    state, givens = split_given(recorded.state or {})
    stopper = Stopper()
    player = GivenPlayer(givens, scrubber, stopper)
    with stopper.reporting(), without_models(stopper), given.replaying(player.result_of):
        return _call(builder, recorded, state, scrubber)


def _call(
    builder: Builder, recorded: Prompt, state: Json, scrubber: Scrubber
) -> tuple[str, dict[str, Json]]:
    decoder = Decoder(scrubber.restore)
    bound = _bind(builder, recorded.input or {}, decoder)
    marked = BuilderCall(replaying=True)
    items: list[Json] | None = [] if is_generator(builder) else None
    masker = IdAndTimeMasker(cache(lambda: compact([recorded.input, recorded.state])))
    encoder = Encoder(scrubber.clean, plain=True, masker=masker)

    def collect(item: object) -> None:
        assert items is not None
        items.append(encoder.encode(item, "a yielded item"))

    async def drain(generator: Any) -> None:
        async for item in generator:
            collect(item)

    with with_state(builder, decoder.decode(state)):
        token = current_call.set(marked)
        try:
            result = builder.function(*bound.args, **bound.kwargs)
            if inspect.isasyncgen(result):
                result = _run(drain(result))
            elif inspect.iscoroutine(result):
                result = _run(result)
            elif items is not None:
                try:
                    while True:
                        collect(next(result))
                except StopIteration as end:
                    result = end.value
        finally:
            current_call.reset(token)
        # Before the state is restored, since the result may be that very state.
        return str(marked.label), outputs_of(result, items, marked, scrubber.clean, masker)


def _run(coroutine: Coroutine[Any, Any, Any]) -> Any:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        # `asyncio.run` refuses to nest, and some pytest plugins keep a loop running.
        with ThreadPoolExecutor(1, initializer=sys.settrace, initargs=(sys.gettrace(),)) as pool:
            return pool.submit(copy_context().run, asyncio.run, coroutine).result()
    return asyncio.run(coroutine)


@cache
def _signature(builder: Builder) -> tuple[inspect.Signature, str | None]:
    return inspect.signature(builder.function), self_parameter(builder)


def _bind(builder: Builder, recorded: dict[str, Json], decoder: Decoder) -> inspect.BoundArguments:
    signature, receiver = _signature(builder)
    if unknown := recorded.keys() - signature.parameters.keys():
        raise UnrecordableError(
            f"the builder no longer takes {min(unknown)!r}. Delete the fixture and record again"
        )
    bound = signature.bind_partial()
    for name, value in recorded.items():
        is_receiver = name == receiver and value is not None
        bound.arguments[name] = (
            _receiver(builder, value, decoder) if is_receiver else decoder.decode(value)
        )
    bound.apply_defaults()
    if lacking := signature.parameters.keys() - bound.arguments.keys():
        raise UnrecordableError(
            f"the builder now needs {min(lacking)!r}. "
            "Give it a default, or delete the fixture and record again"
        )
    return bound


def _receiver(builder: Builder, value: dict[str, Json], decoder: Decoder) -> object:
    """`self` may be of any class, as long as the builder is a method of that class."""
    kind = loaded_class(value.get("$class") or value["$object"])
    if not any(builder.name.rpartition(".")[0] == name_of(base) for base in kind.__mro__):
        raise UnrecordableError(f"{builder.name} is no method of {name_of(kind)}")
    return kind if "$class" in value else decoder.instance(kind, value)


class GivenPlayer:
    """Returns the recorded results of `given`, in order."""

    def __init__(
        self, results: dict[str, list[Json]], scrubber: Scrubber, stopper: Stopper
    ) -> None:
        self._results, self._scrubber, self._stopper = results, scrubber, stopper
        self._asked: Counter[str] = Counter()
        self._lock = threading.Lock()

    def result_of(self, name: str) -> Any:
        name = self._scrubber.clean(name)
        results = self._results.get(name, [])
        with self._lock:
            index = self._asked[name]
            self._asked[name] += 1
        if index >= len(results):
            lack = f"only {count(len(results), 'result')}" if results else "no result"
            self._stopper.stop(
                f"the recording has {lack} for given({name!r}). "
                "Record this turn again, or delete the fixture"
            )
        recorded = results[index]
        try:
            result = Decoder(self._scrubber.restore).decode(recorded)
        except Exception as error:
            self._stopper.stop(f"given({name!r}) cannot be replayed: {error}")
        if isinstance(recorded, dict) and RAISED in recorded:
            raise result
        return result
