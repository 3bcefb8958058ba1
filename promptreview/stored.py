"""Reading JSON that another version of promptreview may have written."""

from collections.abc import Mapping
from dataclasses import fields
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

T = TypeVar("T", bound="DataclassInstance")


def from_stored(cls: type[T], data: Mapping[str, Any]) -> T:
    """A key that `cls` lacks is dropped, and a field that `data` lacks gets its default."""
    known = _defaults(cls)
    return cls(**{name: value for name, value in data.items() if name in known})


def to_stored(value: "DataclassInstance") -> dict[str, Any]:
    """Without the defaults, so that adding a field changes nothing that is stored."""
    defaults = _defaults(type(value)).items()
    return {name: item for name, default in defaults if (item := getattr(value, name)) != default}


@cache
def _defaults(cls: type) -> dict[str, object]:
    return {field.name: field.default for field in fields(cls)}
