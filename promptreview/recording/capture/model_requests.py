"""Telling a request to a model from other traffic, by its body."""

from promptreview.compare.http.addresses import model_asked
from promptreview.errors import LimitError
from promptreview.formats.bodies import BodyReader
from promptreview.formats.captured import without_endpoint
from promptreview.formats.cassettes.fields import text
from promptreview.formats.documents import Json, Request
from promptreview.formats.shapes import is_chat
from promptreview.providers import KNOWN
from promptreview.recording.capture.http_clients import SentRequest
from promptreview.recording.codec.encoding import Encoder

_DEEPEST_INNER = 2


def model_request(sent: SentRequest) -> Request | None:
    headers = {text(name).lower(): text(value) for name, value in sent.headers.items()}
    try:
        request = Request(sent.method, sent.url, headers, BodyReader().read(sent.body, headers))
    except LimitError:
        return None  # Too large for a fixture. Raising would break the call.
    names_model = bool(model_asked(request))
    return request if _is_for_a_model(request.body.value, names_model) else None


def asserted_request(value: object) -> Request:
    """Encoded now, before the product can change it."""
    return without_endpoint(Encoder(str, plain=True).encode(value, "the prompt"))


def _is_for_a_model(body: Json, names_model: bool, depth: int = 0) -> bool:
    if not isinstance(body, dict):
        return False
    names_model = names_model or isinstance(body.get("model"), str)
    if is_chat(body) or (names_model and body.keys() & KNOWN.model_input_keys):
        return True
    inner = (body.get(key) for key in KNOWN.inner_request_keys if depth < _DEEPEST_INNER)
    return any(
        _is_for_a_model(each, names_model, depth + 1)
        for value in inner
        for each in (value if isinstance(value, list) else [value])
    )
