"""A tool's result without its call, or a call without its result."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from promptreview.compare.kinds import Kind
from promptreview.flaws.evidence import Other
from promptreview.flaws.flaw import Flaw, quoted
from promptreview.flaws.sent import Sent, role_of
from promptreview.formats.documents import Json
from promptreview.providers import KNOWN

_LINK_KEYS = [key for key in KNOWN.call_id_keys if key != "id"]
_DEEPEST = 4


class _End(NamedTuple):
    """A call or a result."""

    is_call: bool
    # Its id first. Some providers link the two by the tool's name.
    links: tuple[str, ...]
    message: int
    is_providers: bool = False


def in_requests(requests: Sequence[Sent], _: Other) -> Iterator[Flaw]:
    for sent in (each for each in requests if not each.continues_stored):
        ends: list[_End] = []
        has_unlinked = False
        for number, message in enumerate(sent.messages, 1):
            known = len(ends)
            _collect(message, number, ends)
            has_unlinked |= len(ends) == known and role_of(message) in KNOWN.result_roles
        calls = {link for each in ends if each.is_call for link in each.links}
        results = {link for each in ends if not each.is_call for link in each.links}
        # Calls at the very end are still waiting for their results.
        spoken = [each.message for each in sent.passages if each.role == "user"]
        newest = max([0, *spoken, *(each.message for each in ends if not each.is_call)])
        for is_call, links, number, is_providers in ends:
            is_excused = is_providers or has_unlinked or number >= newest
            if is_call and (is_excused or not results.isdisjoint(links)):
                continue
            if is_call or calls.isdisjoint(links):
                has, lacks = ("call", "result") if is_call else ("result", "call")
                said = f"the {has} {quoted(links[0])} is sent without its {lacks}"
                where, said = f"{sent.where}, message {number}", f"{said}, which providers refuse"
                # Ids differ in each recording.
                yield Flaw.of(Kind.TOOL_RESULT_UNPAIRED, has, where, said)


def _collect(value: Json, number: int, ends: list[_End], depth: int = 0) -> None:
    if isinstance(value, dict):
        if end := _end(value, number):
            ends.append(end)
            return
        value = value.values()
    elif not isinstance(value, list):
        return
    for item in value if depth < _DEEPEST else ():
        if isinstance(item, dict | list):
            _collect(item, number, ends, depth + 1)


def _end(value: dict[str, Json], number: int) -> _End | None:
    link = next(filter(None, map(value.get, _LINK_KEYS)), None)
    name, kind = value.get("name"), str(value.get("type"))
    if not (link or name or "function" in value):
        return None
    has_arguments = "function" in value or any(key in value for key in KNOWN.argument_keys)
    if has_arguments or kind.endswith("_call"):
        # A tool that the provider runs has its result in the same item, or none.
        is_providers = kind.startswith(("mcp_", "server_")) or "output" in value
        links = tuple(str(each) for each in (link, value.get("id"), name) if each)
        return _End(True, links, number, is_providers) if links else None
    if link:
        return _End(False, (str(link),), number)
    if name and any(key in value for key in KNOWN.json_result_keys):
        return _End(False, (str(name),), number)
    return None
