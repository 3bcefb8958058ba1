"""Seeing what HTTP clients send, without changing it.

Each client is watched above the place where VCR.py, respx and other mocks step in.
"""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache, partial
from types import ModuleType
from typing import Any, NamedTuple, TypeAlias

import wrapt

from promptreview.formats.compression import has_magic


class Sent(NamedTuple):
    method: str
    url: str
    headers: Mapping[str, Any]
    body: bytes


Listener: TypeAlias = Callable[[Sent], None]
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


def _httpx(_client: Any, request: Any, **_: Any) -> Sent:
    return Sent(request.method, str(request.url), request.headers, request.content)


def _requests(_session: Any, request: Any, **_: Any) -> Sent:
    return Sent(request.method, request.url, request.headers, request.body)


def _botocore(request: Mapping[str, Any]) -> Sent:
    return Sent(request["method"], request["url"], request["headers"], request["body"])


def _aiohttp(session: Any, method: str, url: Any, **options: Any) -> Sent:
    import yarl

    address = session._build_url(url) if session else yarl.URL(url)
    headers = {**(session.headers if session else {}), **dict(options.get("headers") or {})}
    body: Any = options.get("data") if options.get("json") is None else json.dumps(options["json"])
    return Sent(method.upper(), str(address.extend_query(options.get("params"))), headers, body)


def _aiohttp_post(session: Any, url: Any, **options: Any) -> Sent:
    return _aiohttp(session, "POST", url, **options)


# Methods whose arguments say what is sent.
_SENDERS: dict[tuple[str, str], Callable[..., Sent]] = {
    ("httpx", "Client.send"): _httpx,
    ("httpx", "AsyncClient.send"): _httpx,
    ("httpx2", "Client.send"): _httpx,
    ("httpx2", "AsyncClient.send"): _httpx,
    ("requests", "Session.send"): _requests,
    ("aiohttp", "request"): _aiohttp,
    ("aiohttp", "ClientSession.request"): _aiohttp,
    ("aiohttp", "ClientSession.post"): _aiohttp_post,
}
# Methods whose result does. requests-mock replaces `send`, and botocore's Stubber never sends.
_PREPARERS: dict[tuple[str, str], Callable[..., Sent]] = {
    ("requests", "Session.prepare_request"): partial(_requests, None),
    ("botocore.client", "BaseClient._convert_to_request_dict"): _botocore,
}


@cache
def _watch_clients() -> None:
    """Each when it is imported, if ever: importing one early can change how it behaves."""
    for methods, wrapper in ((_SENDERS, _before_sending), (_PREPARERS, _after_preparing)):
        for (module, name), read in methods.items():
            wrapt.register_post_import_hook(partial(_wrap, name, partial(wrapper, read)), module)


def _wrap(name: str, wrapper: Callable[..., Any], module: ModuleType) -> None:
    wrapt.wrap_function_wrapper(module, name, wrapper)


def _before_sending(
    read: Callable[..., Sent], method: Any, instance: Any, args: Any, kwargs: Any
) -> Any:
    _tell(partial(read, instance, *args, **kwargs))
    return method(*args, **kwargs)


def _after_preparing(read: Callable[..., Sent], method: Any, _: Any, args: Any, kwargs: Any) -> Any:
    request = method(*args, **kwargs)
    _tell(partial(read, request))
    return request


def _tell(read: Callable[[], Sent]) -> None:
    sent = None
    # A generator's body cannot be read twice, and a wrong call must fail as it would.
    with suppress(Exception):
        sent = _with_json(read()) if _listeners else None
    if sent is not None:
        for listener in tuple(_listeners):
            listener(sent)


def _with_json(sent: Sent) -> Sent | None:
    body: object = sent.body
    if isinstance(body, str):
        body = body.encode("utf-8", "surrogatepass")
    if isinstance(body, bytes | bytearray) and (
        body[:99].lstrip()[:1] == b"{" or has_magic(bytes(body[:99]))
    ):
        return Sent(sent.method, sent.url, dict(sent.headers.items()), bytes(body))
    return None
