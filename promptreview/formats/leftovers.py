"""What is left of a file when its reader has taken out the parts that it understands."""

from promptreview.formats.documents import Json

COMMENTS = "YAML comments"
_NOTHING: tuple[Json, ...] = (None, "", [], {})


def left_over(mapping: dict[str, Json]) -> dict[str, Json]:
    """A copy without empty values, which recorders write as null, "" or [], or leave out."""
    items = ((key, _plain(value)) for key, value in mapping.items())
    return {key: value for key, value in items if value not in _NOTHING}


def by_key(mappings: list[dict[str, Json]]) -> dict[str, list[Json]]:
    """[{"t": 1}, {"t": 2}] becomes {"t": [1, 2]}, so that all the times are one difference."""
    columns: dict[str, list[Json]] = {}
    for mapping in mappings:
        for key, value in left_over(mapping).items():
            columns.setdefault(key, []).append(value)
    return columns


def _plain(value: Json) -> Json:
    if isinstance(value, dict):
        return left_over(value)
    if isinstance(value, list):
        items = [_plain(item) for item in value]
        return items if any(item not in _NOTHING for item in items) else []
    return value.decode(errors="surrogateescape") if isinstance(value, bytes) else value
