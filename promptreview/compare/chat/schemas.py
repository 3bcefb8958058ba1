"""Where two definitions of a tool differ, by parameter and keyword."""

from collections.abc import Iterator
from typing import NamedTuple

from promptreview.compare.chat.parts import Part
from promptreview.compare.matching.likeness import Profile
from promptreview.compare.matching.pairing import Pairing, Traits
from promptreview.compare.values import ABSENT, child_path, show, unequal_values
from promptreview.formats.documents import Json
from promptreview.formats.jsontext import compact, strings
from promptreview.providers import KNOWN

_Parameter = tuple[str, Json]
_PARAMETERS = Traits[_Parameter](
    # A type alone, such as {"type": "string"}, is no sign of a rename.
    content=lambda each: compact(each[1]) if _descriptions(each[1]) else "",
    names=[lambda each: each[0]],
    profile=lambda each: Profile.of([each[0].replace("_", " "), *_descriptions(each[1])]),
    is_ordered=False,
)


class Difference(NamedTuple):
    """Either `said` tells it in words, or two values do."""

    parameter: str
    keyword: str = ""
    old: Json = ABSENT
    new: Json = ABSENT
    said: str = ""

    @property
    def title(self) -> str:
        parameter = f"parameter `{self.parameter}`" if self.parameter else ""
        return " ".join(filter(None, (parameter, self.keyword, self.said)))


def differences(old: Part, new: Part) -> Iterator[Difference]:
    """Apart from the tool's name."""
    return _differences(_described(old), _described(new), "", "")


def words_of_tool(tool: Part) -> Iterator[str]:
    """All that it says apart from its name, as lines without JSON's marks."""
    return lines_of(_described(tool))


def lines_of(value: Json, parameter: str = "", keyword: str = "") -> Iterator[str]:
    if not isinstance(value, dict) or not value:
        title = Difference(parameter, keyword).title
        text = value if isinstance(value, str) else compact(value)
        yield text if title in ("", "description") else f"{title}: {text}"
        return
    for key in sorted(value, key=lambda each: (each != "description", each)):
        if key in KNOWN.property_keys and isinstance(value[key], dict) and value[key]:
            for name, schema in value[key].items():
                yield from lines_of(schema, _inside(parameter, _own(keyword), name))
        else:
            yield from lines_of(value[key], *_below(parameter, keyword, key))


def _described(tool: Part) -> dict[str, Json]:
    return {key: value for key, value in tool.definition.items() if key != "name"}


def _descriptions(schema: Json) -> list[str]:
    return [text for key, text in strings(schema) if key == "description"]


def _inside(parameter: str, keyword: str, name: str) -> str:
    return ".".join(filter(None, (parameter, keyword, name)))


def _below(parameter: str, keyword: str, key: str) -> tuple[str, str]:
    if key == "items" and parameter and not keyword:
        return f"{parameter}[]", ""
    is_schema = key in (*KNOWN.schema_keys, *KNOWN.json_result_keys) and not (
        parameter or _own(keyword)
    )
    return parameter, "schema" if is_schema else child_path(_own(keyword), key)


def _differences(old: Json, new: Json, parameter: str, keyword: str) -> Iterator[Difference]:
    if not any(unequal_values(old, new)):
        return
    if isinstance(old, dict) and isinstance(new, dict):
        old, new = dict(old), dict(new)
        for key in KNOWN.property_keys:
            if all(isinstance(side.get(key, {}), dict) for side in (old, new)):
                yield from _parameters(old, new, key, _inside(parameter, _own(keyword), ""))
        for key in old | new:
            sides = old.get(key, ABSENT), new.get(key, ABSENT)
            yield from _differences(*sides, *_below(parameter, keyword, key))
    elif not (isinstance(old, list) and isinstance(new, list)):
        yield Difference(parameter, keyword, old, new)
    elif keyword == "enum" and (choices := list(_choices(old, new))):
        yield from (Difference(parameter, said=each) for each in choices)
    elif len(old) == len(new) and any(isinstance(each, dict) for each in new):
        for at, sides in enumerate(zip(old, new, strict=True)):
            yield from _differences(*sides, parameter, f"{keyword}[{at}]")
    else:
        yield Difference(parameter, keyword, old, new)


def _own(keyword: str) -> str:
    """A tool has one schema, so what is inside it need not name it."""
    return "" if keyword == "schema" else keyword


def _required(schema: dict[str, Json]) -> list[Json]:
    return list(schema["required"]) if isinstance(schema.get("required"), list) else []


def _choices(old: list[Json], new: list[Json]) -> Iterator[str]:
    yield from (f"no longer allows {show(each)}" for each in old if each not in new)
    yield from (f"now allows {show(each)}" for each in new if each not in old)


def _parameters(
    old: dict[str, Json], new: dict[str, Json], key: str, path: str
) -> Iterator[Difference]:
    """Takes what it has compared out of `old` and `new`."""
    if not (old.get(key) or new.get(key)):
        return
    before, after = old.pop(key, {}), new.pop(key, {})
    pairing = Pairing(list(before.items()), list(after.items()), _PARAMETERS)
    was = {second[0]: first[0] for first, second in pairing.pairs()}
    gone, come = before.keys() - was.values(), after.keys() - was.keys()
    if len(gone) == len(come) == 1 and before[min(gone)] == after[min(come)]:
        was[come.pop()] = gone.pop()
    were_required, are_required = _required(old), _required(new)
    told = gone | come
    for name in filter(gone.__contains__, before):
        yield Difference(child_path(path, name), old=before[name], said="removed")
    for name, schema in after.items():
        place, is_required = child_path(path, name), name in are_required
        if name in come:
            said = "added, now required" if is_required else "added, optional"
            yield Difference(place, new=schema, said=said)
            continue
        if was[name] != name:
            told |= {name, was[name]}
            yield Difference(child_path(path, was[name]), said=f"renamed to `{name}`")
        if is_required != (was[name] in were_required):
            told.add(name)
            yield Difference(place, said="now required" if is_required else "no longer required")
        yield from _differences(before[was[name]], schema, place, "")
    rest = [[x for x in side if str(x) not in told] for side in (were_required, are_required)]
    if were_required != are_required and rest[0] == rest[1]:
        old["required"] = new["required"] = rest[0]
