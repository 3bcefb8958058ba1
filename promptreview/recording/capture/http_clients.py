"""Seeing what HTTP clients send, without changing it.

Each client is wrapped above its transport, so requests that VCR.py or respx answer are seen too.
"""

import io
import json
from collections.abc import Callable, Iterator, Mapping, MutableMapping
from contextlib import contextmanager
from functools import cache, partial
from types import ModuleType
from typing import Any, NamedTuple, TypeAlias

import wrapt

from promptreview.formats.compression import has_magic
from promptreview.recording.capture.streamed_bodies import copied, is_being_copied, is_streamed


class SentRequest(NamedTuple):
    method: str
    url: str
    headers: Mapping[str, Any]
    # None if it is no JSON, or could not be read.
    body: bytes | None


class _Seen(NamedTuple):
    method: str
    url: str
    headers: Mapping[str, Any]
    # The body is `holder[key]`, so that a generator can be exchanged for one that copies it.
    # No holder stands for the call's keyword arguments.
    holder: MutableMapping[str, Any] | None
    key: str


Listener: TypeAlias = Callable[[SentRequest], None]
_listeners: list[Listener] = []
# Requests whose body has not been read to its end, by their id.
_streaming: dict[int, SentRequest] = {}


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """`listener` gets each request that has a body, from any thread."""
    _watch_clients()
    _listeners.append(listener)
    try:
        yield
    finally:
        while _streaming:
            _tell(_streaming.popitem()[1])
        _listeners.remove(listener)


def _httpx(_client: Any, request: Any, **_: Any) -> _Seen:
    if hasattr(request.stream, "_stream") and not hasattr(request, "_content"):
        holder, key = vars(request.stream), "_stream"
    else:
        holder, key = {"body": getattr(request, "_content", request.stream)}, "body"
    return _Seen(request.method, str(request.url), request.headers, holder, key)


def _requests(_session: Any, request: Any, **_: Any) -> _Seen:
    return _Seen(request.method, request.url, request.headers, vars(request), "body")


def _botocore(request: MutableMapping[str, Any]) -> _Seen:
    return _Seen(request["method"], request["url"], request["headers"], request, "body")


def _aiohttp(session: Any, method: str, url: Any, **options: Any) -> _Seen:
    import yarl

    address = session._build_url(url) if session else yarl.URL(url)
    headers = {**(session.headers if session else {}), **dict(options.get("headers") or {})}
    holder = None if options.get("json") is None else {"data": json.dumps(options["json"])}
    address = address.extend_query(options.get("params"))
    return _Seen(method.upper(), str(address), headers, holder, "data")


def _aiohttp_post(session: Any, url: Any, **options: Any) -> _Seen:
    return _aiohttp(session, "POST", url, **options)


# Methods that take the request as their arguments.
_SENDERS: dict[tuple[str, str], Callable[..., _Seen]] = {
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
_PREPARERS: dict[tuple[str, str], Callable[..., _Seen]] = {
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
    read: Callable[..., _Seen], method: Any, instance: Any, args: Any, kwargs: Any
) -> Any:
    _look(partial(read, instance, *args, **kwargs), kwargs)
    return method(*args, **kwargs)


def _after_preparing(
    read: Callable[..., _Seen], method: Any, _: Any, args: Any, kwargs: Any
) -> Any:
    request = method(*args, **kwargs)
    _look(partial(read, request), kwargs)
    return request


def _look(read: Callable[[], _Seen], kwargs: dict[str, Any]) -> None:
    if not _listeners:
        return
    try:
        method, url, headers, holder, key = read()
        sent = SentRequest(method, url, dict(headers.items()), None)
    except Exception:
        return  # Wrong arguments are for the client to report.
    holder = kwargs if holder is None else holder
    body = holder.get(key)
    if not is_streamed(body):
        if body is not None and body != b"":
            _tell(sent._replace(body=_json_in(body)))
    elif not is_being_copied(body):
        _streaming[id(sent)] = sent
        holder[key] = copied(body, partial(_was_read, sent))


def _was_read(sent: SentRequest, body: bytes) -> None:
    if _streaming.pop(id(sent), None):
        _tell(sent._replace(body=_json_in(body)))


def _tell(sent: SentRequest) -> None:
    for listener in tuple(_listeners):
        listener(sent)


def _json_in(body: object) -> bytes | None:
    if isinstance(body, io.BytesIO) and not body.closed:
        body = body.getvalue()[body.tell() :]
    elif isinstance(body, list | tuple) and all(isinstance(each, bytes) for each in body):
        body = b"".join(body)
    elif isinstance(body, str):
        body = body.encode("utf-8", "surrogatepass")
    if isinstance(body, bytes | bytearray) and (
        body[:99].lstrip()[:1] == b"{" or has_magic(bytes(body[:99]))
    ):
        return bytes(body)
    return None
