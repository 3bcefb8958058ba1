import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeVar

from django.db import connection, models
from django.db.models.expressions import RawSQL

T = TypeVar("T")

if TYPE_CHECKING:
    _Field = models.Field[Any, Any]
else:
    _Field = models.Field


class JsonTextField(_Field):
    """JSON in a text column. PostgreSQL's jsonb refuses the null characters and lone
    surrogates that fixtures can hold; escaped inside text they are harmless."""

    def get_internal_type(self) -> str:
        return "TextField"

    def from_db_value(self, value: str | None, *_: object) -> Any:
        return None if value is None else json.loads(value)

    def get_prep_value(self, value: Any) -> str:
        return json.dumps(value, separators=(",", ":"))


def hash_field(**options: Any) -> "models.CharField[str, str]":
    return models.CharField(max_length=64, **options)


def batches(items: Iterable[T], size: int = 900) -> Iterator[list[T]]:
    """For `__in` lookups, since a database takes only so many parameters."""
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def among(values: Sequence[str | int]) -> RawSQL:
    """For `__in`. Django takes longer to check each of many values than the query takes."""
    return RawSQL(", ".join(["%s"] * len(values)), values)


def insert(model: type[models.Model], names: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """For rows of plain values. `bulk_create` would hold the write lock five times as long."""
    quote = connection.ops.quote_name
    columns = ", ".join(map(quote, names))
    blanks = ", ".join(["%s"] * len(names))
    with connection.cursor() as cursor:
        statement = f"INSERT INTO {quote(model._meta.db_table)} ({columns}) VALUES ({blanks})"
        cursor.executemany(statement, rows)  # type: ignore[arg-type]
