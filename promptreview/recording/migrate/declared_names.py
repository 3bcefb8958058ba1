"""The names that the code has now: a builder's parameters, and a class's fields."""

import dataclasses
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from promptreview.formats.documents import Json
from promptreview.recording.codec.supported_types import is_model, is_named_tuple
from promptreview.recording.record.builders import Builder

_PLAIN_TYPES = {"str": (str,), "bool": (bool,), "int": (int,), "float": (int, float)}


@dataclass
class Declared:
    # The function or class, such as the "Customer" of `--rename Customer.tier=plan`.
    owner: str
    # Each name with its annotation, in the order that a recording has them.
    names: dict[str, object] = field(default_factory=dict)
    required: set[str] = field(default_factory=set)
    # Only the defaults that get recorded: those of fields, and mutable ones of parameters.
    defaults: dict[str, Callable[[], Any]] = field(default_factory=dict)
    # Whether a recording may hold other names too, such as those that `__post_init__` sets.
    allows_extra: bool = False

    def key_in(self, flags: Mapping[str, Json], name: str) -> str | None:
        """A flag may say "Customer.tier" or just "tier"."""
        return next((key for key in (f"{self.owner}.{name}", name) if key in flags), None)

    def can_hold(self, name: str, value: Json) -> bool:
        """False only for a plain mismatch, such as "gold" for `count: int`."""
        annotation = self.names[name]
        types = _PLAIN_TYPES.get(getattr(annotation, "__name__", str(annotation)))
        return value is None or not types or type(value) in types


def parameters_of(builder: Builder) -> Declared:
    declared = Declared(builder.function.__name__)
    for name, parameter in inspect.signature(builder.function).parameters.items():
        declared.names[name] = parameter.annotation
        is_variadic = parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
        if isinstance(parameter.default, dict | list | set):
            declared.defaults[name] = parameter.default.copy
        elif parameter.default is parameter.empty and not is_variadic:
            declared.required.add(name)
    return declared


def fields_in(kind: Any) -> Declared:
    declared = Declared(kind.__name__)
    if dataclasses.is_dataclass(kind):
        declared.allows_extra = hasattr(kind, "__post_init__")
        for each in dataclasses.fields(kind):
            declared.names[each.name] = each.type
            if each.default_factory is not dataclasses.MISSING:
                declared.defaults[each.name] = each.default_factory
            elif each.init and each.default is not dataclasses.MISSING:
                declared.defaults[each.name] = partial(getattr, each, "default")
            elif each.init:
                declared.required.add(each.name)
    elif is_model(kind):
        declared.allows_extra = kind.model_config.get("extra") == "allow"
        for name, info in kind.model_fields.items():
            declared.names[name] = info.annotation
            if info.is_required():
                declared.required.add(name)
            else:
                declared.defaults[name] = partial(info.get_default, call_default_factory=True)
    elif is_named_tuple(kind):
        declared.names = dict.fromkeys(kind._fields)
        declared.required = set(kind._fields) - kind._field_defaults.keys()
        declared.defaults = {
            name: partial(kind._field_defaults.get, name) for name in kind._field_defaults
        }
    else:
        declared.allows_extra = True
    return declared
