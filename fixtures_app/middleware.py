import logging
import time
from collections.abc import Callable
from urllib.parse import quote

from django.db import Error as DatabaseError
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest

from fixtures_app.models import Project

Handler = Callable[[HttpRequest], HttpResponse]
logger = logging.getLogger("fixtures_app.requests")

# No `form-action`: browsers apply it to the redirect that sends people to their sign-in provider.
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; base-uri 'none'; frame-ancestors 'none'"
)


def health_check(get_response: Handler) -> Handler:
    """First in line, because a probe knows neither the public host name nor TLS."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.path != "/healthz":
            return get_response(request)
        try:
            Project.objects.exists()
        except DatabaseError:
            return HttpResponse(
                "the database does not answer\n", status=503, content_type="text/plain"
            )
        return HttpResponse("ok\n", content_type="text/plain")

    return middleware


def request_log(get_response: Handler) -> Handler:
    """The query string stays out of the log: it can hold search terms and sign-in codes."""

    def middleware(request: HttpRequest) -> HttpResponse:
        started = time.perf_counter()
        if "%00" in request.META.get("QUERY_STRING", "") or "\0" in request.path:
            response: HttpResponse = HttpResponseBadRequest("A URL cannot hold a null character.")
        else:
            response = get_response(request)
        milliseconds = (time.perf_counter() - started) * 1000
        # 204 is an open page asking whether anything is new.
        level = logging.DEBUG if response.status_code == 204 else logging.INFO
        logger.log(
            level,
            "%s %s %d %.0f ms %s bytes in",
            request.method,
            quote(request.path),
            response.status_code,
            milliseconds,
            quote(request.META.get("CONTENT_LENGTH") or "0"),
        )
        return response

    return middleware


def content_security_policy(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", POLICY)
        response.headers.setdefault("Cache-Control", "private, no-store")
        return response

    return middleware
