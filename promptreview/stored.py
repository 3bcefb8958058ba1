"""Reading JSON that another version of promptreview may have written."""

from collections.abc import Mapping
from dataclasses import fields
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

T = TypeVar("T", bound="DataclassInstance")


def from_stored(cls: type[T], data: Mapping[str, Any]) -> T:
    """A key that `cls` lacks is dropped, and a field that `data` lacks gets its default."""
    return cls(**{field.name: data[field.name] for field in fields(cls) if field.name in data})


def to_stored(value: "DataclassInstance") -> dict[str, Any]:
    """Without the defaults, so that adding a field changes nothing that is stored."""
    values = ((field, getattr(value, field.name)) for field in fields(value))
    return {field.name: item for field, item in values if item != field.default}
