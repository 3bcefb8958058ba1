"""HTTP to addresses that a project's admin typed, which must not reach the server's own network."""

import ipaddress
import json
import socket
import ssl
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from http.client import responses
from typing import Any
from urllib.parse import SplitResult, urljoin, urlsplit

import urllib3
from django.conf import settings

from fixtures_app import tls
from promptreview import __version__

Address = ipaddress.IPv4Address | ipaddress.IPv6Address
# One request with its redirects. A delivery's lease is longer than this.
_SECONDS = 15
_MOST_REDIRECTS = 3
_LARGEST_ANSWER = 16 * 1024 * 1024
_NAT64 = ipaddress.ip_network("64:ff9b::/96")


class DeliveryError(Exception):
    def __init__(self, cause: str, *, answer: str = "", status: int = 0, pause: float = 0) -> None:
        super().__init__(f"{cause}: {answer}" if answer else cause)
        # Without the other side's own words, which may repeat a token or a secret address.
        self.cause, self.answer = cause, answer
        self.status = status
        # Seconds for which the other side wants to be left alone.
        self.pause = pause

    @property
    def is_forbidden(self) -> bool:
        return self.status == 403 and not self.pause


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Mapping[str, str]
    body: bytes

    def json(self) -> Any:
        try:
            return json.loads(self.body)
        except ValueError:
            raise DeliveryError("the answer is not JSON; is this the API's address?") from None


def parse_address(url: str) -> SplitResult:
    with suppress(ValueError):
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        if usable and not parts.username and url.isascii() and url.isprintable() and " " not in url:
            return parts
    raise DeliveryError("Give an http:// or https:// address, without a user name.")


def is_permitted(host: str, address: Address) -> bool:
    if isinstance(address, ipaddress.IPv6Address):
        translated = ipaddress.IPv4Address(int(address) & 0xFFFFFFFF) if address in _NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    for entry in settings.OUTBOUND_ALLOW:
        with suppress(ValueError):
            if entry.lower() == host or address in ipaddress.ip_network(entry, strict=False):
                return True
    return address.is_global and not address.is_multicast


def send(method: str, url: str, headers: dict[str, str], body: bytes | None = None) -> Reply:
    deadline = time.monotonic() + _SECONDS
    headers = {
        "User-Agent": f"promptreview/{__version__}",
        "Content-Type": "application/json",
    } | headers
    for _ in range(_MOST_REDIRECTS + 1):
        parts = parse_address(url)
        reply = _request(method, parts, headers, body, deadline)
        if reply.status not in (301, 302, 307, 308) or "location" not in reply.headers:
            return _checked(reply)
        url = urljoin(url, reply.headers["location"])
        if parse_address(url)[:2] != parts[:2]:
            headers = {name: value for name, value in headers.items() if name != "Authorization"}
    raise DeliveryError(f"more than {_MOST_REDIRECTS} redirects")


def _resolve(host: str, port: int) -> list[str]:
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError) as error:
        raise DeliveryError(f"cannot find {host}: {error}") from None
    addresses = list(dict.fromkeys(str(each[4][0]) for each in found))
    for address in addresses:
        if not is_permitted(host, ipaddress.ip_address(address)):
            raise DeliveryError(
                f"{host} is a private address ({address}); "
                "the operator can allow it in PROMPTREVIEW_OUTBOUND_ALLOW"
            )
    return addresses


def _request(
    method: str, parts: SplitResult, headers: dict[str, str], body: bytes | None, deadline: float
) -> Reply:
    host, secure = parts.hostname or "", parts.scheme == "https"
    port = parts.port or (443 if secure else 80)
    target = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
    problem: BaseException | None = None
    # The connection goes to the address that was checked, so a second lookup cannot change it.
    for address in _resolve(host, port):
        timeout = urllib3.Timeout(total=max(deadline - time.monotonic(), 0.01), connect=5)
        try:
            with _pool(host, address, port, secure=secure) as pool:
                response = pool.urlopen(
                    method,
                    target,
                    body,
                    headers | {"Host": parts.netloc},
                    retries=False,
                    redirect=False,
                    timeout=timeout,
                    preload_content=False,
                )
                return Reply(response.status, response.headers, _read(response, deadline))
        except (
            urllib3.exceptions.NewConnectionError,
            urllib3.exceptions.ConnectTimeoutError,
        ) as error:
            problem = error.__cause__ or error
        except (urllib3.exceptions.HTTPError, ssl.SSLError) as error:
            raise DeliveryError(f"no answer from {host}: {_cause_of(error)}") from None
    raise DeliveryError(f"cannot connect to {host}: {problem}")


def _pool(host: str, address: str, port: int, *, secure: bool) -> urllib3.HTTPConnectionPool:
    if not secure:
        return urllib3.HTTPConnectionPool(address, port)
    return urllib3.HTTPSConnectionPool(
        address, port, server_hostname=host, ssl_context=tls.context()
    )


def _cause_of(error: Exception) -> str:
    """Not urllib3's own text, which can quote the address."""
    if isinstance(error, urllib3.exceptions.TimeoutError):
        return "it timed out"
    return tls.failure_in(error) or "it broke off, or does not speak HTTP"


def _read(response: urllib3.BaseHTTPResponse, deadline: float) -> bytes:
    body = bytearray()
    while piece := response.read1(64 * 1024):
        body += piece
        if len(body) > _LARGEST_ANSWER or time.monotonic() > deadline:
            raise DeliveryError("the answer is too long or too slow")
    return bytes(body)


def _checked(reply: Reply) -> Reply:
    if 200 <= reply.status < 300:
        return reply
    text = reply.body[:300].decode(errors="replace")
    cause = f"it answered {reply.status} {responses.get(reply.status, '')}".rstrip()
    raise DeliveryError(cause, answer=text, status=reply.status, pause=_pause(reply))


def _pause(reply: Reply) -> float:
    headers = reply.headers
    if headers.get("retry-after", "").isdecimal():
        return float(headers["retry-after"])
    for prefix in ("x-ratelimit", "ratelimit"):
        reset = headers.get(f"{prefix}-reset", "")
        if headers.get(f"{prefix}-remaining") == "0" and reset.isdecimal():
            return max(float(reset) - time.time(), 1)
    # GitHub's secondary limit may be a 403 with neither header. It says so, and asks for a minute.
    is_limit = reply.status == 429 or (reply.status == 403 and b"rate limit" in reply.body)
    return 60 if is_limit else 0
