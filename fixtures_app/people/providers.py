"""Calling a sign-in provider, and saying so when that fails."""

import logging
from typing import Any

import requests
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from django.core.exceptions import PermissionDenied, SuspiciousOperation
from django.db import Error as DatabaseError
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin
from requests.adapters import HTTPAdapter

from fixtures_app import tls

logger = logging.getLogger(__name__)
_PROVIDER_VIEWS = "allauth.socialaccount.providers."
_NOT_THE_PROVIDERS_FAULT = (Http404, PermissionDenied, SuspiciousOperation, DatabaseError)


class _TrustingOurAuthorities(HTTPAdapter):
    def init_poolmanager(self, *arguments: Any, **options: Any) -> None:
        super().init_poolmanager(*arguments, **options, ssl_context=tls.context())


class ProviderAdapter(DefaultSocialAccountAdapter):  # type: ignore[misc]
    def get_requests_session(self) -> requests.Session:
        session: requests.Session = super().get_requests_session()
        session.mount("https://", _TrustingOurAuthorities())
        return session

    def on_authentication_error(
        self, request: HttpRequest, provider: object, exception: Exception | None = None, **_: Any
    ) -> None:
        """For the failures that allauth catches."""
        if exception and (page := _failure_page(request, exception)):
            raise ImmediateHttpResponse(page)


class ProviderFailures(MiddlewareMixin):
    """For failures that allauth does not catch, such as a broken OpenID configuration."""

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        match = request.resolver_match
        if match and match.func.__module__.startswith(_PROVIDER_VIEWS):
            return _failure_page(request, exception)
        return None


def _failure_page(request: HttpRequest, error: Exception) -> HttpResponse | None:
    if isinstance(error, _NOT_THE_PROVIDERS_FAULT):
        return None
    cause = tls.failure_in(error) or _cause_of(error)
    logger.warning("Sign-in at %s failed with %s: %s", request.path, type(error).__name__, cause)
    return render(request, "account/provider_failed.html", {"cause": cause}, status=502)


def _cause_of(error: Exception) -> str:
    """Not the error's own text, which can quote an access token."""
    if isinstance(error, requests.Timeout):
        return "it timed out"
    if isinstance(error, requests.ConnectionError):
        return "the server cannot connect to it"
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"it answered {error.response.status_code}"
    return "it refused, or gave an answer that makes no sense"
