"""Prompt fixtures: the project's own format, and the plain `{"input", "output"}` form."""

from promptreview.errors import FormatError
from promptreview.formats.documents import Json, LanedText, Prompt, Span
from promptreview.formats.leftovers import left_over
from promptreview.hashing import fingerprint

VERSION = 1
# What our own recorder writes as "recorder". Only those fixtures can be replayed.
RECORDER = "python"
TEXT_KEY = "$text"
HAND_EDITED = "its checksum does not match, so it was edited by hand or merged by git"
_KEYS = {"promptreview", "builder", "label", "shape", "input", "state", "outputs", "checksum"}


def read(value: Json) -> Prompt | None:
    if not isinstance(value, dict):
        return None
    if "promptreview" in value and "calls" not in value:
        return _versioned(value)
    arguments = value.get("input")
    if "output" in value and isinstance(arguments, dict) and arguments.keys() & {"args", "kwargs"}:
        rest = {key: item for key, item in value.items() if key not in ("input", "output")}
        return Prompt(_name_outputs(value["output"]), input=arguments, state=rest or None)
    return None


def _name_outputs(result: Json) -> dict[str, Json]:
    return result if isinstance(result, dict) and result else {"output": result}


def given_key(name: str) -> str:
    """The key in `state` under which the results of `given(name)` are stored."""
    return f"given({name})"


def split_given(state: Json) -> tuple[Json, dict[str, list[Json]]]:
    """The state at entry, and the results of each given by its name."""
    if not isinstance(state, dict):
        return state, {}
    givens = {
        key.removeprefix("given(")[:-1]: results
        for key, results in state.items()
        if key.startswith("given(") and key.endswith(")") and isinstance(results, list)
    }
    keys = set(map(given_key, givens))
    return {key: item for key, item in state.items() if key not in keys}, givens


def check_version(value: dict[str, Json]) -> None:
    version = value["promptreview"]
    if type(version) is not int or version < 1:
        raise FormatError(f'"promptreview" must be the format\'s version, {VERSION}')
    if version > VERSION:
        raise FormatError(f"written in format {version}; upgrade promptreview to read it")


def checksum(value: dict[str, Json]) -> str:
    """A hash of the fixture's values, which reformatting the file does not change."""
    content = {key: item for key, item in value.items() if key != "checksum"}
    return "sha256:" + fingerprint(_without_layout(content))


def _without_layout(value: Json) -> Json:
    if isinstance(value, dict):
        return {key: _without_layout(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_without_layout(item) for item in value]
    # Formatters such as jq write 1.0 as 1.
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _versioned(value: dict[str, Json]) -> Prompt:
    check_version(value)
    outputs = value.get("outputs")
    if not isinstance(outputs, dict):
        raise FormatError('"outputs" must be an object of named outputs')
    for key in ("builder", "label", "shape"):
        if not isinstance(value.get(key) or "", str):
            raise FormatError(f'"{key}" must be a string')
    # The recorder also writes "recorder", so that deleting the checksum counts as an edit too.
    has_checksum = "checksum" in value or "recorder" in value
    unread = {key: item for key, item in value.items() if key not in _KEYS}
    return Prompt(
        outputs={name: join_texts(output, unread) for name, output in outputs.items()},
        builder=value.get("builder") or "",
        label=value.get("label") or "",
        input=join_texts(value.get("input"), unread),
        state=join_texts(value.get("state"), unread),
        shape=value.get("shape") or "",
        has_checksum=has_checksum,
        hand_edited=has_checksum and value.get("checksum") != checksum(value),
        unread=left_over(unread),
    )


def join_texts(value: Json, unread: dict[str, Json]) -> Json:
    """Turn each `{"$text": pieces}` into one string. Other keys of a lane are put in `unread`."""
    if isinstance(value, list):
        return [join_texts(item, unread) for item in value]
    if not isinstance(value, dict):
        return value
    if value.keys() != {TEXT_KEY}:
        return {key: join_texts(item, unread) for key, item in value.items()}
    if not isinstance(value[TEXT_KEY], list):
        raise FormatError(f'"{TEXT_KEY}" must be a list of strings and lanes')
    spans: list[Span] = []
    loose: list[str] = []
    for piece in value[TEXT_KEY]:
        if isinstance(piece, str):
            loose.append(piece)
        else:
            spans += [Span("".join(loose)), _lane(piece, unread)]
            loose.clear()
    if not spans:
        return "".join(loose)
    return LanedText.of([span for span in (*spans, Span("".join(loose))) if span.text])


def joined_lines(value: dict[str, Json]) -> Json:
    """As `join_texts` for one object, and much quicker, since it keeps no lanes."""
    if type(value.get(TEXT_KEY)) is not list or len(value) > 1:
        return value
    return "".join([it if type(it) is str else "".join(it["text"]) for it in value[TEXT_KEY]])


def _lane(piece: Json, unread: dict[str, Json]) -> Span:
    match piece:
        case {"lane": str(name), "text": str() | list() as lines, **more} if name and (
            isinstance(lines, str) or all(isinstance(line, str) for line in lines)
        ):
            machine = more.pop("machine") if isinstance(more.get("machine"), bool) else False
            if more:
                place = f"lane {name}"
                unread[f"{place} ({len(unread)})" if place in unread else place] = more
            return Span("".join(lines), name, machine is True)
    raise FormatError('a lane must look like {"lane": NAME, "text": STRING or [STRING, …]}')


def split_texts(value: Json) -> Json:
    """The reverse of `join_texts`.

    Each line of text gets a line in the file, for readable diffs.
    """
    if isinstance(value, list):
        return [split_texts(item) for item in value]
    if isinstance(value, dict):
        return {key: split_texts(item) for key, item in value.items()}
    if isinstance(value, LanedText):
        return {TEXT_KEY: [piece for span in value.spans for piece in _pieces(span)]}
    if isinstance(value, str) and "\n" in value[:-1]:
        return {TEXT_KEY: value.splitlines(keepends=True)}
    return value


def _pieces(span: Span) -> list[Json]:
    lines = span.text.splitlines(keepends=True)
    if span.lane is None:
        return lines
    flags = {"machine": True} if span.machine else {}
    return [{"lane": span.lane, **flags, "text": lines if len(lines) > 1 else span.text}]
