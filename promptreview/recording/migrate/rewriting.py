"""A fixture's input and state, as today's code would have recorded them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from promptreview.compare.values import CLASS_TAGS
from promptreview.formats.documents import Json
from promptreview.recording.codec.encoding import Encoder
from promptreview.recording.codec.names import find_loaded, name_of
from promptreview.recording.migrate.declared_names import Declared, fields_in, parameters_of
from promptreview.recording.migrate.project_code import ProjectCode
from promptreview.recording.record.builders import Builder, self_parameter
from promptreview.recording.record.fixture_files import Fixture
from promptreview.recording.record.scrubbing import Scrubber


@dataclass(frozen=True)
class Choices:
    """What `--rename` and `--set` say."""

    renames: Mapping[str, str] = field(default_factory=dict)
    values: Mapping[str, Json] = field(default_factory=dict)


class GoneName(NamedTuple):
    """A recorded parameter or field that the code no longer has."""

    owner: str
    name: str
    value: Json
    # The new names that could hold the value, and the name that now has its position.
    candidates: list[str]
    in_place: str
    can_drop: bool


class Rewritten:
    def __init__(
        self,
        fixture: Fixture,
        builder: Builder,
        choices: Choices,
        code: ProjectCode,
        scrubber: Scrubber,
    ) -> None:
        self._builder, self._choices, self._code = builder, choices, code
        self._encoder = Encoder(scrubber.clean, ignore=builder.ignore)
        self.gone: dict[str, GoneName] = {}
        # New names that have no value, as in "Customer.country".
        self.missing: set[str] = set()
        self.lost_classes: set[str] = set()
        # What was changed, in words for the user.
        self.steps: list[str] = []
        state = fixture.get("state") or {}
        # Results such as "given(orders)" are stored as state too, and no code declares them.
        results = (name for name in state if name.endswith(")"))
        state_names = Declared("state", dict.fromkeys([*builder.outside_state, *results]))
        self.fixture = fixture | {
            "builder": builder.name,
            "input": self._fields(fixture.get("input") or {}, parameters_of(builder), ""),
            "state": self._fields(state, state_names, ""),
        }

    def _value(self, value: Json, where: str) -> Json:
        if isinstance(value, list):
            return [self._value(item, f"{where}[{n}]") for n, item in enumerate(value)]
        if not isinstance(value, dict):
            return value
        tag = next((tag for tag in CLASS_TAGS if isinstance(value.get(tag), str)), None)
        if tag is None:
            return {key: self._value(item, f"{where}[{key!r}]") for key, item in value.items()}
        old = value[tag]
        kind: object = self._code.class_for(self._choices.renames.get(old, old), value)
        if kind is None and where == self_parameter(self._builder):
            kind = find_loaded(self._builder.name.rpartition(".")[0])
        if not isinstance(kind, type):
            self.lost_classes.add(old)
            return value
        if name_of(kind) != old:
            self.steps.append(f"the class {old} is now {name_of(kind)}")
        value = value | {tag: name_of(kind)}
        return self._object(value, kind, where) if tag == "$object" else value

    def _object(self, value: dict[str, Json], kind: type, where: str) -> Json:
        # A library's class may be recorded only in part, so its fields stay as they are.
        is_own = self._code.is_own(kind)
        declared = fields_in(kind) if is_own else Declared(kind.__name__, allows_extra=True)
        changed: dict[str, Json] = {"fields": self._fields(value["fields"], declared, f"{where}.")}
        if "given" in value:  # pydantic's `model_fields_set`
            added = changed["fields"].keys() - value["fields"].keys()
            changed["given"] = sorted(
                {self._new_name(name, declared) for name in value["given"]} - {""}
                | {name for name in added if declared.key_in(self._choices.values, name)}
            )
        if "private" in value:
            changed["private"] = self._value(value["private"], where)
        return value | changed

    def _new_name(self, name: str, declared: Declared) -> str:
        key = declared.key_in(self._choices.renames, name)
        new = self._choices.renames[key] if key and name not in declared.names else name
        # `--rename tier=plan` names no class, so it applies only to those that have `plan`.
        return new if new in ("", *declared.names) or declared.allows_extra else name

    def _fields(self, old: dict[str, Json], declared: Declared, prefix: str) -> dict[str, Json]:
        owner, values = declared.owner, {}
        for name, value in old.items():
            new = self._new_name(name, declared)
            if new != name:
                self.steps.append(f"{owner}.{name} is {f'now {new}' if new else 'dropped'}")
            if new:
                values[new] = self._value(value, prefix + new)
        absent = [name for name in declared.names if name not in values]
        unset = [name for name in absent if not declared.key_in(self._choices.values, name)]
        in_place = dict(zip(old, declared.names, strict=False))
        for name, value in values.items():
            if name in old and name not in declared.names:
                fitting = [each for each in unset if declared.can_hold(each, value)]
                self.gone[f"{owner}.{name}"] = GoneName(
                    owner, name, value, fitting, in_place.get(name, ""), not declared.allows_extra
                )
        for name in absent:
            self._add(values, name, declared, prefix + name)
        return {name: values[name] for name in (*declared.names, *values) if name in values}

    def _add(self, values: dict[str, Json], name: str, declared: Declared, where: str) -> None:
        if key := declared.key_in(self._choices.values, name):
            values[name] = self._choices.values[key]
            self.steps.append(f"{declared.owner}.{name} gets the value that you set")
        elif name in declared.defaults:
            values[name] = self._encoder.encode(declared.defaults[name](), where)
            self.steps.append(f"{declared.owner}.{name} gets its default")
        elif name in declared.required and where in self._builder.ignore:
            values[name] = None
            self.steps.append(f"{declared.owner}.{name} is added, and ignored")
        elif name in declared.required:
            self.missing.add(f"{declared.owner}.{name}")
