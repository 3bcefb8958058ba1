"""One request against another: what the product sent."""

import re
from urllib.parse import parse_qsl

from promptreview.compare.echoes import Echoes
from promptreview.compare.pairing import split_url
from promptreview.compare.prompts import masked
from promptreview.compare.result import Block, Comparison
from promptreview.compare.structured import ECHO, StructuredComparer, blocks_alone
from promptreview.compare.texts import compare_text
from promptreview.compare.values import Difference, differences
from promptreview.formats.documents import Body, Json, Request

# These select the provider's behaviour. Every other header is incidental.
_MEANINGFUL_HEADERS = {
    *("anthropic-version", "anthropic-beta", "openai-beta", "api-version", "x-api-version"),
    *("x-github-api-version", "stripe-version", "x-amz-target"),
}
_SIGNING_PARAMETER = re.compile(
    r"(?i)query\.((x-amz-|x-goog-|oauth_).*|key|api_?key|access_token|token|sig|signature)"
)


def compare_requests(
    result: Comparison, where: str, old: Request, new: Request, echoes: Echoes
) -> list[Block]:
    for change in differences(_address(old), _address(new)):
        place = f"{where}, {change.path}"
        if _SIGNING_PARAMETER.fullmatch(change.path):
            result.hide(place, "credential or signature")
        elif echoes.explain_value(change):
            result.hide_value(place, ECHO, change)
        else:
            result.report_value("request_changed", place, change)
    for change in differences(old.headers, new.headers):
        place = f"{where}, header {change.path}"
        if change.path in _MEANINGFUL_HEADERS:
            result.report_value("request_changed", place, change)
        else:
            result.hide_value(place, "incidental header", change)
    return _compare_bodies(result, where, old.body, new.body, echoes)


def _address(request: Request) -> dict[str, Json]:
    origin, path, query = split_url(request.url)
    parameters: dict[str, str] = {}
    for name, value in parse_qsl(query, keep_blank_values=True, errors="surrogateescape"):
        parameters[name] = f"{parameters[name]}, {value}" if name in parameters else value
    return {"url": origin + path, "query": parameters}


def _compare_bodies(
    result: Comparison, where: str, old: Body, new: Body, echoes: Echoes
) -> list[Block]:
    place = f"{where}, body"
    if old.kind == new.kind == "empty":
        return []
    if old.kind == new.kind == "text":
        return compare_text(result, place, old.value, new.value, scope="request body", lane="body")
    if all(isinstance(body.value, dict | list) for body in (old, new)):
        before, after = masked(result, where, old.value, new.value)
        return StructuredComparer(result, where, "request_changed", echoes).compare(before, after)
    if old.value == new.value:
        return []
    result.report_value("request_changed", place, Difference("body", "", old.value, new.value))
    return [*body_alone(old, added=False), *body_alone(new, added=True)]


def body_alone(body: Body, *, added: bool) -> list[Block]:
    return [] if body.kind == "empty" else blocks_alone(body.value, added=added)
