"""What a response gives to the model: an MCP server's tools, prompts and instructions.

These words steer the model as the product's own do, so they are compared as a request is.
"""

from dataclasses import replace
from typing import NamedTuple

from promptreview.formats.documents import Interaction, Json
from promptreview.formats.shapes import is_message_list, is_rpc, is_tool_list


class Given(NamedTuple):
    # Shaped like the body of a request. Empty if the response gives nothing.
    body: dict[str, Json]
    rest: Interaction


def split_given(interaction: Interaction) -> Given:
    response, sent = interaction.response, interaction.request.body.value
    if response is None or response.body.kind not in ("json", "stream"):
        return Given({}, interaction)
    given: dict[str, Json] = {}
    is_call = isinstance(sent, dict) and isinstance(sent.get("method"), str)

    def without_given(message: Json) -> Json:
        if isinstance(message, list):
            return list(map(without_given, message))
        if not isinstance(message, dict):
            return message
        if (is_rpc(message) or is_call) and isinstance(message.get("result"), dict):
            return message | {"result": _take(message["result"], given)}
        # A provider that talks to the server itself lists the tools in its answer.
        if message.get("type") == "mcp_list_tools" or is_call:
            return _take(message, given)
        holders = (key for key in ("output", "item", "response") if key in message)
        return message | {key: without_given(message[key]) for key in holders}

    body = replace(response.body, value=without_given(response.body.value))
    return Given(given, replace(interaction, response=replace(response, body=body)))


def _take(result: dict[str, Json], given: dict[str, Json]) -> dict[str, Json]:
    """Moves to `given` what the model is given, and returns the rest."""
    rest = dict(result)
    if isinstance(rest.get("tools"), list) and (is_tool_list(rest["tools"]) or not rest["tools"]):
        # A stream repeats the list in its closing event.
        known = given.get("tools", [])
        given["tools"] = known + [each for each in rest.pop("tools") if each not in known]
    if isinstance(rest.get("instructions"), str):
        given.setdefault("instructions", []).append(rest.pop("instructions"))
    if is_message_list(rest.get("messages")):
        given.setdefault("messages", []).extend(rest.pop("messages"))
        if "description" in rest:
            given.setdefault("description", []).append(rest.pop("description"))
    for key in ("prompts", "resources", "resourceTemplates"):
        for each in rest.pop(key) if isinstance(rest.get(key), list) else ():
            listed = given.setdefault(key, {})
            name = str(each.get("name") if isinstance(each, dict) else each)
            listed[f"{name} ({len(listed)})" if listed.get(name, each) != each else name] = each
    return rest
