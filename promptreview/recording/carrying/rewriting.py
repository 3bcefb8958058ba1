"""A fixture's input and state, as the code of today would have recorded them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from promptreview.compare.renames import CLASS_TAGS
from promptreview.formats.documents import Json
from promptreview.recording.carrying.declarations import (
    Declared,
    fields_in,
    parameters_of,
    state_of,
)
from promptreview.recording.carrying.places import Places
from promptreview.recording.codec.encoding import Encoder
from promptreview.recording.registry import Builder, find_loaded, name_of
from promptreview.recording.scrubbing import Scrubber
from promptreview.recording.turns import self_parameter

_RESULT = re.compile(r"\w+\(.*\)", re.DOTALL)


@dataclass(frozen=True)
class Answers:
    """What the user says, or a guess: each old name's new one or "", and new names' values."""

    renames: Mapping[str, str] = field(default_factory=dict)
    values: Mapping[str, Json] = field(default_factory=dict)


class Leftover(NamedTuple):
    """A recorded name that the code no longer has."""

    name: str
    value: Json
    declared: Declared
    # The names that the recording lacks and that could hold the value, and the one in its place.
    heirs: list[str]
    in_its_place: str


class Rewritten:
    def __init__(
        self,
        fixture: dict[str, Json],
        builder: Builder,
        answers: Answers,
        places: Places,
        scrubber: Scrubber,
    ) -> None:
        self._builder, self._answers, self._places = builder, answers, places
        self._encoder = Encoder(scrubber.clean, ignore=builder.ignore)
        self.leftovers: list[Leftover] = []
        # Names that have no value, and classes that are nowhere to be found.
        self.lacking: set[str] = set()
        self.lost_classes: set[str] = set()
        # What was done, in words.
        self.steps: list[str] = []
        declarations = {"input": parameters_of(builder), "state": state_of(builder)}
        self.fixture = {
            key: value if key in ("outputs", *declarations) else self._value(value, key)
            for key, value in fixture.items()
        }
        state = declarations["state"]
        # What the builder read on its way, such as `given(orders)`, is declared nowhere.
        state.names |= dict.fromkeys(filter(_RESULT.fullmatch, fixture.get("state") or ()))
        for key, declared in declarations.items():
            self.fixture[key] = self._named(fixture.get(key) or {}, declared, "")
        self.fixture["builder"] = builder.name

    def _value(self, value: Json, where: str) -> Json:
        if isinstance(value, list):
            return [self._value(item, f"{where}[{n}]") for n, item in enumerate(value)]
        if not isinstance(value, dict):
            return value
        tag = next((tag for tag in CLASS_TAGS if isinstance(value.get(tag), str)), None)
        if tag is None:
            return {key: self._value(item, f"{where}[{key!r}]") for key, item in value.items()}
        kind = self._class(value[tag], value, where)
        if kind is None:
            self.lost_classes.add(value[tag])
            return value
        if name_of(kind) != value[tag]:
            self.steps.append(f"the class {value[tag]} is now {name_of(kind)}")
        rewritten = value | {tag: name_of(kind)}
        if tag == "$object":
            # A library's class may be recorded in part, and nobody here has refactored it.
            is_own = self._places.is_own(kind)
            declared = fields_in(kind) if is_own else Declared(kind.__name__, is_open=True)
            rewritten["fields"] = fields = self._named(value["fields"], declared, f"{where}.")
            if "given" in value:
                given = {self._new_name(name, declared) for name in value["given"]} - {""}
                added = fields.keys() - value["fields"].keys()
                told = {name for name in added if _key(self._answers.values, declared, name)}
                rewritten["given"] = sorted(given | told)
            if "private" in value:
                rewritten["private"] = self._value(value["private"], where)
        return rewritten

    def _class(self, name: str, value: dict[str, Json], where: str) -> type | None:
        found = self._places.class_for(self._answers.renames.get(name, name), value)
        if found is None and where == self_parameter(self._builder):
            owner = find_loaded(self._builder.name.rpartition(".")[0])
            return owner if isinstance(owner, type) else None
        return found

    def _new_name(self, name: str, declared: Declared) -> str:
        key = _key(self._answers.renames, declared, name)
        new = self._answers.renames[key] if key and name not in declared.names else name
        # An answer without its class may be meant for another one.
        return new if new in ("", *declared.names) or declared.is_open else name

    def _named(self, recorded: dict[str, Json], declared: Declared, prefix: str) -> dict[str, Json]:
        values: dict[str, Json] = {}
        for old, value in recorded.items():
            new = self._new_name(old, declared)
            if new != old:
                self.steps.append(f"{declared.owner}.{old} is {f'now {new}' if new else 'dropped'}")
            if new:
                values[new] = self._value(value, prefix + new)
        absent = [name for name in declared.names if name not in values]
        unclaimed = [name for name in absent if not _key(self._answers.values, declared, name)]
        in_place = dict(zip(recorded, declared.names, strict=False))
        for name, value in values.items():
            if name in recorded and name not in declared.names:
                heirs = [each for each in unclaimed if declared.takes(each, value)]
                self.leftovers.append(
                    Leftover(name, value, declared, heirs, in_place.get(name, ""))
                )
        for name in absent:
            self._add(values, name, declared, prefix + name)
        return {name: values[name] for name in (*declared.names, *values) if name in values}

    def _add(self, values: dict[str, Json], name: str, declared: Declared, where: str) -> None:
        if key := _key(self._answers.values, declared, name):
            values[name] = self._answers.values[key]
            self.steps.append(f"{declared.owner}.{name} gets the value that you set")
        elif name in declared.defaults:
            values[name] = self._encoder.encode(declared.defaults[name](), where)
            self.steps.append(f"{declared.owner}.{name} gets its default")
        elif name in declared.required and where in self._builder.ignore:
            values[name] = None
            self.steps.append(f"{declared.owner}.{name} is added, and ignored")
        elif name in declared.required:
            self.lacking.add(f"{declared.owner}.{name}")


def _key(answers: Mapping[str, Json], declared: Declared, name: str) -> str | None:
    return next((key for key in (f"{declared.owner}.{name}", name) if key in answers), None)
