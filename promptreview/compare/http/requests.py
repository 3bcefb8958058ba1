"""One request against another: what the product sent."""

from urllib.parse import parse_qsl

from promptreview.compare.chat.comparing import compare_chats
from promptreview.compare.chat.parts import is_plain, parts_of
from promptreview.compare.chat.unpaired import blocks_alone
from promptreview.compare.http.addresses import endpoint, split_url
from promptreview.compare.http.echoes import ECHO, Echoes
from promptreview.compare.http.envelope import (
    Value,
    chosen,
    chosen_headers,
    header_value,
    parameters_of,
)
from promptreview.compare.kinds import Kind
from promptreview.compare.prompts import masked
from promptreview.compare.result import Block, Comparison
from promptreview.compare.text.comparing import compare_text
from promptreview.compare.values import ABSENT, ValuePair, readable, unequal_values
from promptreview.formats.documents import Body, Json, Request
from promptreview.formats.jsontext import compact

ENVELOPE = "address and headers"


def compare_requests(
    result: Comparison, where: str, old: Request, new: Request, echoes: Echoes
) -> list[Block]:
    reported = len(result.findings)
    _compare_addresses(result, where, old, new, echoes)
    _compare_headers(result, where, old, new, echoes)
    notes = result.said_since(reported, where)
    envelope = [Block(ENVELOPE, "", "", notes=notes)] if notes else []
    return envelope + _compare_bodies(result, where, old.body, new.body, echoes)


def _compare_addresses(
    result: Comparison, where: str, old: Request, new: Request, echoes: Echoes
) -> None:
    if old.url == new.url and old.method == new.method:
        return
    pairs = list(unequal_values(_address(old), _address(new)))
    if not pairs:
        result.hide(f"{where}, url", "how it is written, or a local port")
    parameters = parameters_of(old), parameters_of(new)
    for pair in pairs:
        if pair.path.startswith("query."):
            values = [side.get(pair.key) for side in parameters]
        else:
            values = [Value(pair.old), Value(pair.new)]
        _judge(result, f"{where}, {pair.path}", pair, values, echoes)


def _compare_headers(
    result: Comparison, where: str, old: Request, new: Request, echoes: Echoes
) -> None:
    old_headers, new_headers = (
        result.rules.without_masked(each.headers) or {} for each in (old, new)
    )
    for pair in unequal_values(old.headers, new.headers):
        sides = pair.old, pair.new
        values = [None if each is ABSENT else header_value(pair.key, each) for each in sides]
        if pair.key not in old_headers and pair.key not in new_headers:
            values = [each and each._replace(noise="masked") for each in values]
        _judge(result, f"{where}, header {pair.path}", pair, values, echoes, "header")


def _judge(
    result: Comparison,
    place: str,
    pair: ValuePair,
    values: list[Value | None],
    echoes: Echoes,
    scope: str = "",
) -> None:
    """`values` are the two sides of `pair`. It is hidden only if neither is a choice."""
    old, new = (each.shown if each else ABSENT for each in values)
    shown = pair._replace(old=old, new=new)
    reasons = [each.noise for each in values if each]
    if all(reasons):
        result.hide_value(place, reasons[0], shown)
    elif result.rules.same_when_masked(pair.old, pair.new):
        result.hide_value(place, "masked", shown)
    elif echoes.explain_value(pair):
        result.hide_value(place, ECHO, shown)
    else:
        result.report_value(Kind.REQUEST_CHANGED, place, shown, scope)


def request_line(request: Request) -> str:
    """Method and address, with every query parameter that is no credential."""
    query = [f"{name}={value}" for name, value in chosen(parameters_of(request)).items()]
    return endpoint(request) + ("?" + "&".join(query) if query else "")


def request_texts(request: Request) -> list[str]:
    """All that a request says besides its address, piece by piece."""
    texts = _header_lines(request)
    if not isinstance(request.body.value, dict | list):
        return texts if request.body.kind == "empty" else [*texts, str(request.body.value)]
    return texts + body_texts(request.body.value)


def body_texts(body: Json) -> list[str]:
    texts = []
    for part in parts_of(body):
        if part.type == "parameters":
            texts.append(f"{part.name}: {compact(readable(part.details))}")
        else:
            details = "" if is_plain(part) else f" {compact(readable(part.details))}"
            texts.append(f"{part.family}: {part.text}{details}")
    return texts


def _header_lines(request: Request) -> list[str]:
    return [f"header {name}: {value}" for name, value in chosen_headers(request).items()]


def _address(request: Request) -> dict[str, Json]:
    origin, path, query = split_url(request.url)
    parameters: dict[str, str] = {}
    for name, value in parse_qsl(query, keep_blank_values=True, errors="surrogateescape"):
        parameters[name] = f"{parameters[name]}, {value}" if name in parameters else value
    return {"method": request.method, "url": origin + path, "query": parameters}


def _compare_bodies(
    result: Comparison, where: str, old: Body, new: Body, echoes: Echoes
) -> list[Block]:
    place = f"{where}, body"
    if old.kind == new.kind == "empty":
        return _no_body()
    for pair in unequal_values(list(old.event_names), list(new.event_names), "event names"):
        result.report_value(Kind.REQUEST_CHANGED, f"{where}, {pair.path}", pair)
    if old.kind == new.kind == "text":
        return compare_text(result, place, old.value, new.value, scope="request body", lane="body")
    if all(isinstance(body.value, dict | list) for body in (old, new)):
        old_body, new_body = masked(result, where, old.value, new.value)
        return compare_chats(result, where, old_body, new_body, Kind.REQUEST_CHANGED, echoes)
    if old.value == new.value:
        return []
    result.report_value(Kind.REQUEST_CHANGED, place, ValuePair("body", "", old.value, new.value))
    return [*_body_alone(old, added=False), *_body_alone(new, added=True)]


def request_alone(request: Request, *, added: bool) -> list[Block]:
    """The blocks of an added or removed request, with its query and headers as notes."""
    line = request_line(request)
    notes = [line] * (line != endpoint(request)) + _header_lines(request)
    old, new = (None, "") if added else ("", None)
    envelope = [Block(ENVELOPE, old, new, notes=notes)] if notes else []
    return envelope + _body_alone(request.body, added=added)


def _body_alone(body: Body, *, added: bool) -> list[Block]:
    return _no_body() if body.kind == "empty" else blocks_alone(body.value, added=added)


def _no_body() -> list[Block]:
    """A request with no block would be left off the page, and its answer with it."""
    return [Block(None, "", "")]
