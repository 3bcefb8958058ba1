"""Leaving out the fields of a recorded object that are at their default."""

import dataclasses
import json
from contextlib import suppress
from typing import Any

from promptreview.formats.documents import Json
from promptreview.recording.codec.encoding import Encoder
from promptreview.recording.codec.names import find_loaded
from promptreview.recording.codec.supported_types import UnrecordableError, is_model, is_named_tuple

# Any other factory is the product's code, and recording must not make it run once more.
_PURE_FACTORIES = (list, dict, set, frozenset, tuple, str, int, float, bool)


def without_defaults(class_name: str, fields: dict[str, Json]) -> dict[str, Json]:
    kind, kept = find_loaded(class_name), dict(fields)
    for name, default in _defaults(kind).items() if isinstance(kind, type) else ():
        with suppress(UnrecordableError):
            # Compared as JSON text, because in Python 1 == True.
            if name in kept and json.dumps(kept[name]) == json.dumps(
                Encoder(str).encode(default, name)
            ):
                del kept[name]
    return kept


def _defaults(kind: Any) -> dict[str, Any]:
    if is_named_tuple(kind):
        return dict(kind._field_defaults)
    if is_model(kind):
        declared = {
            name: each for name, each in kind.model_fields.items() if not each.is_required()
        }
    elif dataclasses.is_dataclass(kind):
        declared = {each.name: each for each in dataclasses.fields(kind)}
    else:
        return {name: item for base in kind.__mro__[::-1] for name, item in vars(base).items()}
    # A field without a default gives MISSING or the like, which the encoder then refuses.
    return {
        name: each.default_factory() if each.default_factory in _PURE_FACTORIES else each.default
        for name, each in declared.items()
    }
