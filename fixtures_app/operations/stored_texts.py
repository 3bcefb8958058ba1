"""Every text that a project stores. The tables and fields are found from the models."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from django.apps import apps
from django.db import models

from fixtures_app.models import Placement, Project, Sentence, Wording
from fixtures_app.models.fields import JsonTextField

# A shorter column holds a hash or one of the product's own words.
_SHORTEST_TEXT_COLUMN = 65
# They only repeat stored content, and go when that is erased.
_CACHES = (Wording, Placement, Sentence)


class Table(NamedTuple):
    rows: "models.QuerySet[Any]"
    fields: list["models.Field[Any, Any]"]


def tables(project: Project) -> Iterator[Table]:
    for model in apps.get_app_config("fixtures_app").get_models():
        fields = [field for field in model._meta.fields if _holds_text(field)]
        if fields and model not in _CACHES and (way := _way_to_project(model)):
            # Not the default manager, which keeps a decision from being edited.
            yield Table(model._base_manager.filter(**{way: project.pk}).order_by("pk"), fields)


def _holds_text(field: "models.Field[Any, Any]") -> bool:
    if isinstance(field, models.CharField):
        return (field.max_length or 0) >= _SHORTEST_TEXT_COLUMN and not field.unique
    return isinstance(field, models.TextField | JsonTextField)


def _way_to_project(model: type[models.Model]) -> str:
    """Such as "run__project__pk". Empty for a table that is no project's."""
    if model is Project:
        return "pk"
    keys = [field for field in model._meta.fields if isinstance(field, models.ForeignKey)]
    owners = (key for key in keys if key.related_model is Project or not key.null)
    ways = [f"{key.name}__{way}" for key in owners if (way := _way_to_project(key.related_model))]
    return min(ways, key=len, default="")


def rewritten(value: Any, rewrite: Callable[[str], str]) -> Any:
    """A copy of a text, or of JSON. Keys stay."""
    if isinstance(value, dict):
        return {key: rewritten(each, rewrite) for key, each in value.items()}
    if isinstance(value, list):
        return [rewritten(each, rewrite) for each in value]
    return rewrite(value) if isinstance(value, str) else value
