"""A tool that lost its description or all of its parameters."""

from collections.abc import Iterator, Sequence

from promptreview.compare.kinds import Kind
from promptreview.flaws.evidence import Other
from promptreview.flaws.flaw import Flaw, quoted
from promptreview.flaws.sent import Sent, Tool
from promptreview.providers import KNOWN


def in_requests(requests: Sequence[Sent], other: Other) -> Iterator[Flaw]:
    # Another request of the same version may offer another tool under the same name.
    unchanged = {_outline(tool) for sent in other.sent for tool in sent.tools}
    for sent in requests:
        own = [tool for tool in sent.tools if tool.schema is not None or tool.description]
        described = sum(bool(tool.description.strip()) for tool in own)
        # Tests often describe no tool at all.
        is_exception = described > 2 * (len(own) - described)
        for tool in (each for each in sent.tools if not all(_outline(each))):
            was = None if _outline(tool) in unchanged else other.tools.get(tool.name)
            lacks = []
            is_expected = (was and was.description.strip()) or (is_exception and tool in own)
            if is_expected and not tool.description.strip():
                lacks.append("description")
            if was and other.is_older and _has_parameters(was) and not _has_parameters(tool):
                lacks.append("parameters")
            for what in lacks:
                message = f"the model is offered the tool {quoted(tool.name)} with no {what}"
                where = f"{sent.where}, tool {tool.name}"
                yield Flaw.of(Kind.TOOL_EMPTY, f"{what} {tool.name}", where, message)


def _outline(tool: Tool) -> tuple[str, bool, bool]:
    return tool.name, bool(tool.description.strip()), _has_parameters(tool)


def _has_parameters(tool: Tool) -> bool:
    schema = tool.schema or {}
    # Bedrock wraps a schema once more.
    schema = schema["json"] if isinstance(schema.get("json"), dict) else schema
    return any(map(schema.get, (*KNOWN.property_keys, "$ref", "anyOf", "oneOf", "allOf")))
