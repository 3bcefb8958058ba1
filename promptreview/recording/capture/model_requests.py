"""Telling a request to a model from other traffic, by its body and its address."""

import re

from promptreview.compare.http.addresses import endpoint, model_asked, split_url
from promptreview.errors import LimitError
from promptreview.formats.bodies import BodyReader
from promptreview.formats.captured import without_endpoint
from promptreview.formats.cassettes.fields import text
from promptreview.formats.documents import Body, Json, Request
from promptreview.formats.shapes import is_chat
from promptreview.providers import KNOWN
from promptreview.providers.paths import pick_all
from promptreview.providers.provider import ModelRoute
from promptreview.recording.capture.http_clients import SentRequest
from promptreview.recording.codec.encoding import Encoder

_DEEPEST_INNER = 2
_PROVIDER = re.compile(rf"\w+://([\w.-]+\.)?({'|'.join(KNOWN.model_hosts)})(:\d+)?")


def model_request(sent: SentRequest) -> Request | None:
    if sent.body is None:
        return None
    headers = {text(name).lower(): text(value) for name, value in sent.headers.items()}
    try:
        request = Request(sent.method, sent.url, headers, BodyReader().read(sent.body, headers))
    except LimitError:
        return None  # Too large for a fixture. Raising would break the call.
    body = request.body.value
    is_for_a_model = _has_a_models_shape(body, bool(model_asked(request))) or any(
        pick_all([body], route.marks) or (body and _is_at_a_provider(sent))
        for route in _routes(sent)
    )
    return request if is_for_a_model else None


def missed_endpoint(sent: SentRequest) -> str:
    """For a request that is not pinned: its endpoint, if it may hold a prompt all the same."""
    if _is_at_a_provider(sent) or (sent.body is None and _routes(sent)):
        return endpoint(Request(sent.method, sent.url, {}, Body("empty", None)))
    return ""


def asserted_request(value: object) -> Request:
    """Encoded now, before the product can change it."""
    return without_endpoint(Encoder(str, plain=True).encode(value, "the prompt"))


def _is_at_a_provider(sent: SentRequest) -> bool:
    return bool(_PROVIDER.fullmatch(split_url(sent.url)[0]))


def _routes(sent: SentRequest) -> list[ModelRoute]:
    path = split_url(sent.url)[1].rstrip("/")
    return [each for each in KNOWN.model_routes if re.search(f"(?:{each.path})$", path)]


def _has_a_models_shape(body: Json, names_model: bool, depth: int = 0) -> bool:
    if not isinstance(body, dict):
        return False
    names_model = names_model or isinstance(body.get("model"), str)
    if is_chat(body) or (names_model and body.keys() & KNOWN.model_input_keys):
        return True
    inner = (body.get(key) for key in KNOWN.inner_request_keys if depth < _DEEPEST_INNER)
    return any(
        _has_a_models_shape(each, names_model, depth + 1)
        for value in inner
        for each in (value if isinstance(value, list) else [value])
    )
