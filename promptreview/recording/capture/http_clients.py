"""Seeing what HTTP clients send, without changing it.

Each client is wrapped above its transport, so requests that VCR.py or respx answer are seen too.
"""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache, partial
from types import ModuleType
from typing import Any, NamedTuple, TypeAlias

import wrapt

from promptreview.formats.compression import has_magic


class SentRequest(NamedTuple):
    method: str
    url: str
    headers: Mapping[str, Any]
    body: bytes


Listener: TypeAlias = Callable[[SentRequest], None]
_listeners: list[Listener] = []


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """`listener` gets each request that may hold JSON, from any thread, before it is sent."""
    _watch_clients()
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.remove(listener)


def _httpx(_client: Any, request: Any, **_: Any) -> SentRequest:
    return SentRequest(request.method, str(request.url), request.headers, request.content)


def _requests(_session: Any, request: Any, **_: Any) -> SentRequest:
    return SentRequest(request.method, request.url, request.headers, request.body)


def _botocore(request: Mapping[str, Any]) -> SentRequest:
    return SentRequest(request["method"], request["url"], request["headers"], request["body"])


def _aiohttp(session: Any, method: str, url: Any, **options: Any) -> SentRequest:
    import yarl

    address = session._build_url(url) if session else yarl.URL(url)
    headers = {**(session.headers if session else {}), **dict(options.get("headers") or {})}
    body: Any = options.get("data") if options.get("json") is None else json.dumps(options["json"])
    return SentRequest(
        method.upper(), str(address.extend_query(options.get("params"))), headers, body
    )


def _aiohttp_post(session: Any, url: Any, **options: Any) -> SentRequest:
    return _aiohttp(session, "POST", url, **options)


# Methods that take the request as their arguments.
_SENDERS: dict[tuple[str, str], Callable[..., SentRequest]] = {
    ("httpx", "Client.send"): _httpx,
    ("httpx", "AsyncClient.send"): _httpx,
    ("httpx2", "Client.send"): _httpx,
    ("httpx2", "AsyncClient.send"): _httpx,
    ("requests", "Session.send"): _requests,
    ("aiohttp", "request"): _aiohttp,
    ("aiohttp", "ClientSession.request"): _aiohttp,
    ("aiohttp", "ClientSession.post"): _aiohttp_post,
}
# Methods that return the request. requests-mock replaces `send`; botocore's Stubber never sends.
_PREPARERS: dict[tuple[str, str], Callable[..., SentRequest]] = {
    ("requests", "Session.prepare_request"): partial(_requests, None),
    ("botocore.client", "BaseClient._convert_to_request_dict"): _botocore,
}


@cache
def _watch_clients() -> None:
    """Wraps a client once the product imports it. Importing it here could change its behaviour."""
    for methods, wrapper in ((_SENDERS, _before_sending), (_PREPARERS, _after_preparing)):
        for (module, name), read in methods.items():
            wrapt.register_post_import_hook(partial(_wrap, name, partial(wrapper, read)), module)


def _wrap(name: str, wrapper: Callable[..., Any], module: ModuleType) -> None:
    wrapt.wrap_function_wrapper(module, name, wrapper)


def _before_sending(
    read: Callable[..., SentRequest], method: Any, instance: Any, args: Any, kwargs: Any
) -> Any:
    _tell(partial(read, instance, *args, **kwargs))
    return method(*args, **kwargs)


def _after_preparing(
    read: Callable[..., SentRequest], method: Any, _: Any, args: Any, kwargs: Any
) -> Any:
    request = method(*args, **kwargs)
    _tell(partial(read, request))
    return request


def _tell(read: Callable[[], SentRequest]) -> None:
    sent = None
    # A streamed body cannot be read here, and wrong arguments are for the client to report.
    with suppress(Exception):
        sent = _with_json(read()) if _listeners else None
    if sent is not None:
        for listener in tuple(_listeners):
            listener(sent)


def _with_json(sent: SentRequest) -> SentRequest | None:
    body: object = sent.body
    if isinstance(body, str):
        body = body.encode("utf-8", "surrogatepass")
    if isinstance(body, bytes | bytearray) and (
        body[:99].lstrip()[:1] == b"{" or has_magic(bytes(body[:99]))
    ):
        return SentRequest(sent.method, sent.url, dict(sent.headers.items()), bytes(body))
    return None
