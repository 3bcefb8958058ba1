"""What a file of a repository is, judged by its content."""

import re
from enum import Enum

from promptreview import formats
from promptreview.formats.documents import Captured, Cassette, Json, Prompt, Snapshot, Unreadable
from promptreview.formats.printed import read_value
from promptreview.formats.prompt import RECORDER
from promptreview.formats.shapes import is_chat


class Sort(Enum):
    CASSETTE = "cassette"
    PROMPT = "prompt snapshot"
    CALLS = "tool-call snapshot"
    UI = "UI snapshot"
    IMAGE = "image"
    # Such as an empty cassette, a broken file, or a snapshot of something else.
    UNSURE = "unsure"
    OTHER = "other"


RECORDINGS = (Sort.CASSETTE, Sort.PROMPT, Sort.CALLS)
UNRELATED = (Sort.UI, Sort.IMAGE)

_IMAGE = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP", re.DOTALL)
# A prompt's source and its snapshot hold the same words, so only the name tells them apart.
_SNAPSHOT_NAME = re.compile(
    r"\.(snap|snapshot|golden|approved|verified)(\.\w+)?$|(^|/)[\w.-]*(snapshots?|goldens?)_*/",
    re.IGNORECASE,
)
_INSTRUCTION = re.compile(
    r"(?:^|[.!>\"'] ?)[ \t*-]*(?:You(?: are|'re) (?:an?|the|(?-i:[A-Z])\w+)\b|Act as\b"
    r"|Your (?:task|job|role|goal) is\b|You (?:must|should) (?:always|never)\b)",
    re.MULTILINE | re.IGNORECASE,
)
_NAMED_PROMPT = re.compile(r"prompt|instruction|system.?message", re.IGNORECASE)
_NAMED_SYSTEM_PROMPT = re.compile(r"system.?(prompt|instruction)", re.IGNORECASE)
_FEWEST_WORDS = 5
# Tags of HTML and React Native. Other tags, such as <rules>, are common in prompts.
_MARKUP = re.compile(
    r"\s*(?:(?:Array |Object )?[\[{]\s*(?:\".*\": )?)?<(?:!doctype|DocumentFragment|html|body|div"
    r"|span|button|svg|ul|li|form|nav|table|label|img|a|p|h[1-6]|View|Text|RCT\w+|Fragment)[\s>/]"
    r"|\s*<\?xml[^>]*>\s*<svg"
    r"|\s*<[\w.]+\s[^<>]*\b(?:class|className|style|onClick|data-testid)=",
    re.IGNORECASE,
)
_TERMINAL_FRAME = re.compile(r"\x1b\[\d|[╭┌╔][─═]{3}")
_COMPONENT_TEST = re.compile(r"\.[jt]sx\.snap$")


def sort_of(path: str, data: bytes) -> Sort:
    if _IMAGE.match(data):
        return Sort.IMAGE
    match document := formats.read(data, path):
        case Captured():
            return Sort.PROMPT
        case Cassette():
            return Sort.CASSETTE if document.interactions else Sort.UNSURE
        case Snapshot():
            # A list of names and types reads as calls too, and is usually a schema.
            return Sort.CALLS if any(call.arguments for call in document.calls) else Sort.UNSURE
        case Unreadable():
            return Sort.UNSURE
    return _sort_of_text(path, document)


def builder_module(path: str, data: bytes) -> str:
    """The module that replay must import for this file, or "" if `@record` did not write it."""
    document = formats.read(data, path)
    if isinstance(document, Prompt) and document.unread.get("recorder") == RECORDER:
        return document.builder.partition(":")[0]
    return ""


def _sort_of_text(path: str, document: Prompt) -> Sort:
    if document.builder or document.input is not None:
        return Sort.PROMPT
    if not (document.kind == "prompt" or document.header or _SNAPSHOT_NAME.search(path)):
        return Sort.OTHER
    values = {
        name: read_value(value) if isinstance(value, str) else value
        for name, value in document.outputs.items()
    }
    screens = {name for name, value in document.outputs.items() if _is_screen(value)}
    rest = {name: value for name, value in values.items() if name not in screens}
    if is_chat(rest) or any(map(_speaks_to_model, rest.values())):
        return Sort.PROMPT
    # A component may well be called InputPrompt.
    is_component_test = bool(_COMPONENT_TEST.search(path))
    telling = _NAMED_SYSTEM_PROMPT if is_component_test else _NAMED_PROMPT
    file_name = path.rpartition("/")[2]
    if any(
        telling.search(f"{file_name} {name}") and len(str(value).split()) >= _FEWEST_WORDS
        for name, value in rest.items()
    ):
        return Sort.PROMPT
    # Outside component tests, every entry must be a screen: any other might be a prompt.
    return Sort.UI if is_component_test or (screens and not rest) else Sort.UNSURE


def _is_screen(value: Json) -> bool:
    if not isinstance(value, str):
        return False
    start = value[:2000].removeprefix('"')
    # Only the first line counts, because a prompt may draw a table further down.
    return bool(_MARKUP.match(start) or _TERMINAL_FRAME.search(start.lstrip().partition("\n")[0]))


def _speaks_to_model(value: Json) -> bool:
    if isinstance(value, str):
        return bool(_INSTRUCTION.search(value))
    if is_chat(value):
        return True
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return any(map(_speaks_to_model, inner))
