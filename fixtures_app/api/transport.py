"""Reading request bodies, and answering errors with their cause."""

import logging
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.core.exceptions import RequestDataTooBig
from django.db import OperationalError
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.utils import timezone
from ninja import NinjaAPI
from ninja.errors import AuthenticationError, HttpError, ValidationError
from ninja.parser import Parser

from fixtures_app.ingest.contents import MissingContentError
from fixtures_app.ingest.runs import OtherBaseError
from fixtures_app.ingest.schema import UNKNOWN_SETTING
from promptreview import __version__, limits
from promptreview.charsets import to_text
from promptreview.errors import CostlyPatternError, FormatError, LimitError
from promptreview.formats import jsontext
from promptreview.formats.compression import has_magic, unpack

logger = logging.getLogger(__name__)
_MOST_ERRORS = 20
_UNKNOWN_TO_THIS_VERSION = {"extra_forbidden", "literal_error", UNKNOWN_SETTING}


class CompressedJson(Parser):
    def parse_body(self, request: HttpRequest) -> dict[str, Any]:
        body = (
            unpack(request.body, limits.REQUEST_BYTES) if has_magic(request.body) else request.body
        )
        try:
            text = to_text(body)
        except UnicodeDecodeError as error:
            raise FormatError(f"byte {error.start} is not {error.encoding.upper()}") from None
        del body
        value = jsontext.loads(text)
        if not isinstance(value, dict):
            raise FormatError("it must be a JSON object")
        return value


def with_version(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """So that a client can tell that it is newer than this server."""

    @wraps(view)
    def answer(*arguments: Any, **options: Any) -> HttpResponse:
        response = view(*arguments, **options)
        response["Promptreview-Version"] = __version__
        return response

    return answer


def _answer(status: int, detail: str, **more: object) -> JsonResponse:
    response = JsonResponse({"detail": detail, **more}, status=status)
    if status in (429, 503):
        response["Retry-After"] = str(60 - timezone.now().second if status == 429 else 2)
    return response


def _refused(_: HttpRequest, error: Any) -> HttpResponse:
    if isinstance(cause := error.__cause__, FormatError):
        return _answer(413 if isinstance(cause, LimitError) else 400, f"the body: {cause}")
    return _answer(error.status_code, str(error))


def _invalid(_: HttpRequest, error: Any) -> HttpResponse:
    errors = [
        {"field": _field(each["loc"]), "message": _message(each)}
        for each in error.errors[:_MOST_ERRORS]
    ]
    detail = "; ".join("{field}: {message}".format(**each) for each in errors)
    if any(each["type"] in _UNKNOWN_TO_THIS_VERSION for each in error.errors):
        detail += (
            f". This server is promptreview {__version__}; if the client is newer, upgrade the "
            "server"
        )
    return _answer(422, detail, errors=errors, server_version=__version__)


def _message(error: dict[str, Any]) -> str:
    """Our own validators' words, without the prefix that pydantic gives them."""
    return str(error.get("ctx", {}).get("error", error["msg"]))


def _field(location: tuple[str | int, ...]) -> str:
    # A body's location starts with "body" and the name of the view's parameter.
    steps = location[2:] if location[0] == "body" else location[1:]
    return (
        "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps).lstrip(".")
        or "body"
    )


def _unavailable(_: HttpRequest, error: Any) -> HttpResponse:
    logger.error("The database refused: %s", error)
    return _answer(
        503, f"the server's database refused, and nothing of this request was stored: {error}"
    )


def add_error_handlers(api: NinjaAPI) -> None:
    unknown_token = "the bearer token is missing, or is not one of this server's"
    api.add_exception_handler(AuthenticationError, lambda *_: _answer(401, unknown_token))
    api.add_exception_handler(Http404, lambda *_: _answer(404, "this project has no such thing"))
    too_large = f"the body is larger than {limits.REQUEST_BYTES // limits.MEGABYTE} MB"
    api.add_exception_handler(RequestDataTooBig, lambda *_: _answer(413, too_large))
    api.add_exception_handler(HttpError, _refused)
    api.add_exception_handler(ValidationError, _invalid)
    api.add_exception_handler(OperationalError, _unavailable)
    api.add_exception_handler(CostlyPatternError, lambda _, error: _answer(422, str(error)))
    api.add_exception_handler(MissingContentError, _missing)
    api.add_exception_handler(OtherBaseError, _other_base)


def _other_base(_: HttpRequest, error: Any) -> HttpResponse:
    return _answer(
        409, "count the edits in `source` from this base, then post again", base=str(error)
    )


def _missing(_: HttpRequest, error: Any) -> HttpResponse:
    detail = "send these contents to /api/v1/blobs, then post again"
    return _answer(409, detail, missing=error.names)
