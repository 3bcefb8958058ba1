"""What is known about the objects that agent frameworks hand to a builder, or take from it."""

import re
from collections.abc import Callable
from datetime import datetime
from typing import Any, NoReturn

from promptreview.compare.volatile import is_id
from promptreview.recording.codec.kinds import UnrecordableError

# "agents" alone would also match a product's own package of that name.
_MODULES = re.compile(r"(langchain_core|pydantic_ai|agents\.(run_context|tool_context|usage))[.:]")
# Fields that tell how a run went, and differ in the next one.
ABOUT_A_RUN = {"timestamp", "usage", "usage_metadata", "response_metadata", "provider_details"}
RANDOM_UUID = re.compile(
    r"(?<![0-9a-f])[0-9a-f]{8}(-?)[0-9a-f]{4}\1[47][0-9a-f]{3}\1[89ab][0-9a-f]{3}\1[0-9a-f]{12}(?![0-9a-f])"
)
# These hold clients, tools and tracers as well. Where they cannot be recorded whole, the fields
# named here are. The key is the package and the class, since their modules are private and move.
_DATA_FIELDS = {
    ("pydantic_ai", "RunContext"): (
        *("deps", "prompt", "messages", "usage", "metadata", "retry", "max_retries", "run_step"),
        *("tool_name", "tool_call_id", "run_id", "conversation_id", "user_id"),
    ),
    ("agents", "RunContextWrapper"): ("context", "usage", "turn_input", "tool_input"),
    ("agents", "AgentBase"): ("name", "handoff_description"),
}


def is_of_a_framework(class_name: str) -> bool:
    return bool(_MODULES.match(class_name))


def data_fields(kind: type) -> tuple[str, ...]:
    names = ((base.__module__.partition(".")[0], base.__name__) for base in kind.__mro__)
    return next((_DATA_FIELDS[name] for name in names if name in _DATA_FIELDS), ())


class LeftOut:
    """Stands on replay for a field that was not recorded. Any use of it says so."""

    def __init__(self, name: str) -> None:
        self.__name = name

    def __refuse(self, *_: object) -> NoReturn:
        raise UnrecordableError(
            f"the builder reads {self.__name}, which is not recorded. "
            "Read it inside promptreview.given(name, function), and record again"
        )

    __getattr__ = __getitem__ = __call__ = __iter__ = __len__ = __str__ = __eq__ = __refuse


class MadeUp:
    """Takes out the ids and times that a framework puts into each message that it makes.

    Those that stand in `recorded()`, the text of input and givens, are the same on replay and stay.
    """

    def __init__(self, recorded: Callable[[], str] = str) -> None:
        self._recorded = recorded
        self._numbers: dict[str, int] = {}

    def without(self, kind: type, fields: dict[str, Any]) -> dict[str, Any]:
        if not any(is_of_a_framework(f"{base.__module__}:") for base in kind.__mro__):
            return fields
        return {name: self._field(name, value) for name, value in fields.items()}

    def _field(self, name: str, value: object) -> object:
        """Never a tool's arguments or a text: the model reads those, ids and all."""
        if name in ABOUT_A_RUN and isinstance(value, dict):
            return {key: self._steady(str(key), item) for key, item in value.items()}
        if name in ("tool_calls", "content") and isinstance(value, list):
            return [self._block(item, is_call=name == "tool_calls") for item in value]
        return self._steady(name, value)

    def _block(self, block: object, *, is_call: bool) -> object:
        if not isinstance(block, dict) or "id" not in block:
            return block
        is_call |= "args" in block or "input" in block
        return block | {"id": self._steady("tool_call_id" if is_call else "id", block["id"])}

    def _steady(self, name: str, value: object) -> object:
        if name == "timestamp" and isinstance(value, datetime) and value.microsecond:
            return value if value.isoformat() in self._recorded() else "<TIME>"
        is_random = isinstance(value, str) and is_id(name) and RANDOM_UUID.search(value)
        if not is_random or str(value) in self._recorded():
            return value
        if name != "tool_call_id":
            return "<ID>"
        # Numbered, so that it is still asserted which result belongs to which call.
        return f"<ID {self._numbers.setdefault(str(value), len(self._numbers) + 1)}>"
