"""What a document tells a model, as text to read: its system texts by section, and its tools."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from promptreview.compare.text.comparing import text_alone
from promptreview.compare.text.lead_ins import LIST_ITEM
from promptreview.flaws.sent import Sent, Tool, sent_in
from promptreview.formats.documents import Document, Json
from promptreview.formats.jsontext import compact
from promptreview.formats.shapes import DEEPEST
from promptreview.hashing import fingerprint

SYSTEM_TEXT = "System text"


class Instruction(NamedTuple):
    """One wording of a section or of a tool."""

    is_tool: bool
    # Its name behind those of the sections around it, or a tool's name.
    section: str
    text: str
    # The names under which a rule can own it.
    lanes: tuple[str, ...]

    @property
    def key(self) -> str:
        return fingerprint(self.is_tool, self.section, self.text)[:24]


def instructions_in(document: Document) -> list[Instruction]:
    """Each once, in reading order. What users, tools and the model said is left out."""
    found = (each for sent in sent_in(document) for each in (*_sections(sent), *_tools(sent)))
    return list(dict.fromkeys(found))


def plain(sentence: str) -> str:
    """What stays the same when a sentence is wrapped, indented or numbered anew."""
    start = mark.end() if (mark := LIST_ITEM.match(sentence)) else 0
    words = " ".join(sentence[start:].split())
    return words if any(map(str.isalnum, words)) else ""


def _sections(sent: Sent) -> Iterator[Instruction]:
    texts: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for passage in (each for each in sent.passages if each.role == "instructions"):
        for block in text_alone(passage.text, added=True):
            if text := (block.new or "").strip("\r\n").rstrip():
                texts[(*block.parents, block.lane) if block.lane else ()].append(text)
    # An output or an entry is owned under its own name, and a request's text under its role.
    holder = sent.where if not sent.body else "system"
    for names, own in texts.items():
        section = " › ".join(names) or SYSTEM_TEXT
        yield Instruction(False, section, "\n\n".join(own), (*names, section, holder))


def _tools(sent: Sent) -> Iterator[Instruction]:
    for tool in sent.tools:
        yield Instruction(True, tool.name, _tool_text(tool), (tool.name, f"tool {tool.name}"))


def _tool_text(tool: Tool) -> str:
    parameters = "\n".join(_parameters(tool.schema or {}, "", required=False, depth=0))
    return f"{tool.description.strip()}\n\n{parameters}".strip() or f"{tool.name}, with no text."


def _parameters(schema: dict[str, Json], name: str, *, required: bool, depth: int) -> Iterator[str]:
    """A line for each, such as "- order.id (string, required): The order's number."."""
    rest, inner = dict(schema), []
    if depth < DEEPEST:
        needed = rest.pop("required") if isinstance(rest.get("required"), list) else []
        for key in (key for key in ("properties", "$defs") if isinstance(rest.get(key), dict)):
            for own, value in rest.pop(key).items():
                each = value if isinstance(value, dict) else {"allowed": value}
                inner.append((f"{name}.{own}" if name else own, each, own in needed))
        if isinstance(rest.get("items"), dict) and "properties" in rest["items"]:
            inner.append((f"{name}[]", rest.pop("items"), False))
    kind, words = (
        rest.pop(key) if isinstance(rest.get(key), str) else "" for key in ("type", "description")
    )
    more = [f"{key} {compact(value)}" for key, value in sorted(rest.items())]
    if name or words or more:
        facts = ", ".join(filter(None, [kind, "required" * required, *more]))
        yield f"- {name or 'parameters'}" + f" ({facts})" * bool(facts) + f": {words}" * bool(words)
    for own, value, is_needed in inner:
        yield from _parameters(value, own, required=is_needed, depth=depth + 1)
