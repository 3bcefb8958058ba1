"""What is known about the objects that agent frameworks hand to a builder, or take from it."""

import re
from collections.abc import Callable
from datetime import datetime
from typing import Any, NoReturn

from promptreview.compare.volatile import is_id
from promptreview.recording.codec.supported_types import UnrecordableError

# "agents" alone would also match a product's own package of that name.
_MODULES = re.compile(r"(langchain_core|pydantic_ai|agents\.(run_context|tool_context|usage))[.:]")
# Fields that differ from one run to the next.
RUN_METADATA = {"timestamp", "usage", "usage_metadata", "response_metadata", "provider_details"}
RANDOM_UUID = re.compile(
    r"(?<![0-9a-f])[0-9a-f]{8}(-?)[0-9a-f]{4}\1[47][0-9a-f]{3}\1[89ab][0-9a-f]{3}\1[0-9a-f]{12}(?![0-9a-f])"
)
# The fields to record of contexts that also hold clients, tools and tracers.
# Keyed by package and class, because the modules in between are private and get renamed.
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


class NotRecorded:
    """Replaces a field that was not recorded. Using it in any way raises an error."""

    def __init__(self, name: str) -> None:
        self.__name = name

    def __refuse(self, *_: object) -> NoReturn:
        raise UnrecordableError(
            f"the builder reads {self.__name}, which is not recorded. "
            "Read it inside promptreview.given(name, function), and record again"
        )

    __getattr__ = __getitem__ = __call__ = __iter__ = __len__ = __str__ = __eq__ = __refuse


class IdAndTimeMasker:
    """Replaces the ids and times that a framework gives new messages by <ID> and <TIME>.

    Those that also occur in `recorded()`, the input and givens as text, stay: replay repeats them.
    """

    def __init__(self, recorded: Callable[[], str] = str) -> None:
        self._recorded = recorded
        self._numbers: dict[str, int] = {}

    def mask(self, kind: type, fields: dict[str, Any]) -> dict[str, Any]:
        if not any(is_of_a_framework(f"{base.__module__}:") for base in kind.__mro__):
            return fields
        return {name: self._field(name, value) for name, value in fields.items()}

    def _field(self, name: str, value: object) -> object:
        """Texts and a tool's arguments are left alone, since the model reads the ids in them."""
        if name in RUN_METADATA and isinstance(value, dict):
            return {key: self._masked(str(key), item) for key, item in value.items()}
        if name in ("tool_calls", "content") and isinstance(value, list):
            return [self._block(item, is_call=name == "tool_calls") for item in value]
        return self._masked(name, value)

    def _block(self, block: object, *, is_call: bool) -> object:
        if not isinstance(block, dict) or "id" not in block:
            return block
        is_call |= "args" in block or "input" in block
        return block | {"id": self._masked("tool_call_id" if is_call else "id", block["id"])}

    def _masked(self, name: str, value: object) -> object:
        if name == "timestamp" and isinstance(value, datetime) and value.microsecond:
            return value if value.isoformat() in self._recorded() else "<TIME>"
        is_random = isinstance(value, str) and is_id(name) and RANDOM_UUID.search(value)
        if not is_random or str(value) in self._recorded():
            return value
        if name != "tool_call_id":
            return "<ID>"
        # Numbered, so that it is still asserted which result belongs to which call.
        return f"<ID {self._numbers.setdefault(str(value), len(self._numbers) + 1)}>"
