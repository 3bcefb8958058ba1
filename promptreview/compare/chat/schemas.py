"""What a change to a tool's parameters means, in words."""

from collections.abc import Iterator

from promptreview.compare.values import ABSENT, child_path, show
from promptreview.formats.documents import Json
from promptreview.providers import KNOWN

_NESTED = ("properties", "required", "items")


def schema_changes(old_tool: Json, new_tool: Json) -> list[str]:
    return list(_changes(_schema_of(old_tool), _schema_of(new_tool), ""))


def _schema_of(tool: Json) -> dict[str, Json]:
    for key in (*KNOWN.schema_keys, *KNOWN.json_result_keys):
        if isinstance(tool, dict) and isinstance(tool.get(key), dict):
            return _schema_of(tool[key]) or tool[key]
    return {}


def _changes(old: dict[str, Json], new: dict[str, Json], path: str) -> Iterator[str]:
    old_all, new_all = (_object(side.get("properties")) for side in (old, new))
    for key in old_all | new_all:
        name = child_path(path, key)
        was_required, is_required = (key in _list(side.get("required")) for side in (old, new))
        before, after = _object(old_all.get(key)), _object(new_all.get(key))
        if key not in new_all:
            said = ["removed"]
        elif key not in old_all:
            said = ["added", "now required" if is_required else "optional"]
        else:
            said = list(_keywords(before, after))
            if was_required != is_required:
                said.append("now required" if is_required else "no longer required")
        if said:
            yield f"parameter `{name}` {', '.join(said)}"
        if key in old_all and key in new_all:
            yield from _changes(before, after, name)
            yield from _changes(
                _object(before.get("items")), _object(after.get("items")), f"{name}[]"
            )


def _keywords(old: dict[str, Json], new: dict[str, Json]) -> Iterator[str]:
    for word in old | new:
        before, after = old.get(word, ABSENT), new.get(word, ABSENT)
        if before == after or word in _NESTED:
            continue
        if word == "description":
            yield "described differently"
        elif word == "enum" and isinstance(before, list) and isinstance(after, list):
            yield from (f"no longer allows {show(each)}" for each in before if each not in after)
            yield from (f"now allows {show(each)}" for each in after if each not in before)
        else:
            yield f"{word} {show(before)} → {show(after)}"


def _object(value: Json) -> dict[str, Json]:
    return value if isinstance(value, dict) else {}


def _list(value: Json) -> list[Json]:
    return value if isinstance(value, list) else []
