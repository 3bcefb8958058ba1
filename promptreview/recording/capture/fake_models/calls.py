"""What the frameworks share: wrapping a model's methods, and making a call the same in each run."""

import base64
import inspect
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, TypeAlias

import wrapt

from promptreview.formats.documents import Json
from promptreview.providers import KNOWN


class ModelCall(NamedTuple):
    # The name of the model's class.
    model: str
    # None if the call could not be read.
    body: Json


Listener: TypeAlias = Callable[[ModelCall], None]
# As wrapt calls it: with the method, the model, and the arguments by position and by name.
Wrapper: TypeAlias = Callable[[Any, Any, Any, Any], Any]
listeners: list[Listener] = []


def wrap_subclasses(
    base: Any, wrappers: Mapping[str, Wrapper], is_real: Callable[[type], bool]
) -> None:
    """Also those that are defined later. A real model's methods stay: HTTP shows what it sends."""

    def wrap(kind: type) -> None:
        for name, wrapper in wrappers.items():
            # It may come from a mixin.
            owner = next((each for each in kind.__mro__ if name in vars(each)), base)
            method: Any = vars(owner).get(name)
            is_new = type(method).__name__ == "function"  # A wrapper passes `isinstance`.
            if is_new and owner is not base and not is_real(owner):
                setattr(owner, name, wrapt.FunctionWrapper(method, wrapper))

    def on_subclass(kind: Any, /, **options: Any) -> None:
        (own.__get__(None, kind) if own else super(base, kind).__init_subclass__)(**options)
        wrap(kind)

    own = vars(base).get("__init_subclass__")
    base.__init_subclass__ = classmethod(on_subclass)
    waiting = base.__subclasses__()
    while waiting:
        wrap(kind := waiting.pop())
        waiting += kind.__subclasses__()


def telling(read: Callable[..., dict[str, Any]]) -> Wrapper:
    """`read` takes the model and the method's arguments, and returns them as a request."""

    def wrapper(method: Any, model: Any, args: Any, kwargs: Any) -> Any:
        if listeners:
            try:
                body = _steady(read(model, *args, **kwargs))
            except Exception:
                body = None  # It is counted. The call must go on as it would have.
            for listener in tuple(listeners):
                listener(ModelCall(type(model).__name__, body))
        return method(*args, **kwargs)

    return wrapper


def fields_of(value: object, names: Iterable[str]) -> dict[str, Any]:
    """Those that are set. Versions of a framework differ in which they have."""
    return {name: item for name in names if (item := getattr(value, name, None)) is not None}


def _steady(request: dict[str, Any]) -> Json:
    from pydantic_core import to_jsonable_python  # Each of the frameworks brings it.

    body = to_jsonable_python(_plain(request), fallback=_name_of)
    numbers: dict[str, int] = {}
    return {
        key: _numbered(value, numbers) if key in KNOWN.message_list_keys else value
        for key, value in body.items()
        if value not in (None, [], {})
    }


def _plain(value: Any) -> Any:
    """Sets get an order, and bytes become base64."""
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [*map(_plain, value)]
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    return sorted(value, key=str) if isinstance(value, set | frozenset) else value


def _name_of(value: Any) -> str:
    """Its `repr` may hold an address in memory."""
    is_named = inspect.isclass(value) or inspect.isroutine(value)
    return f"<{(value if is_named else type(value)).__name__}>"


def _numbered(value: Json, numbers: dict[str, int]) -> Json:
    """Fakes make up the ids of calls. Numbers still show which result belongs to which call."""
    if isinstance(value, list):
        return [_numbered(item, numbers) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        key: f"<ID {numbers.setdefault(item, len(numbers) + 1)}>"
        if key in KNOWN.call_id_keys and isinstance(item, str)
        else _numbered(item, numbers)
        for key, item in value.items()
    }
