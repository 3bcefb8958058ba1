"""Finding credentials in a fixture, and keeping them out of everything that is printed."""

import base64
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, fields, is_dataclass, replace
from typing import Any, TypeVar
from urllib.parse import unquote

from promptreview import formats
from promptreview.charsets import to_text
from promptreview.config import Settings
from promptreview.errors import FormatError
from promptreview.formats.documents import Cassette, Document, Json, LanedText, Prompt, Snapshot
from promptreview.formats.jsontext import strings
from promptreview.hashing import sha256
from promptreview.paths import glob_pattern
from promptreview.providers import KNOWN
from promptreview.providers.provider import KeyFormat

T = TypeVar("T")


def _key_pattern(key: KeyFormat) -> re.Pattern[str]:
    start = re.escape(key.prefix)
    # Not in the middle of a word, though an escaped line break may come before it.
    boundary = rf"(?:(?<![A-Za-z0-9+_-]{start})|(?<=\\[nrt]{start}))"
    return re.compile(rf"{start}{boundary}{key.rest}(?![\w+/-])", re.ASCII)


_PRIVATE_KEY = KeyFormat(
    "a private key",
    "-----BEGIN ",
    r"[A-Z ]{0,20}PRIVATE KEY-----[\w\s+/=\\]{60,}(?:-----END[A-Z ]+-----)?",
)
_KEY_PATTERNS = {key: _key_pattern(key) for key in (*KNOWN.key_formats, _PRIVATE_KEY)}
_CREDENTIAL_NAME = re.compile(
    r"(?i)(proxy-)?authorization|(.*[-_])?(api[-_]?key|subscription-key|password"
    r"|(access|auth|refresh|id|session|security|private|api)[-_]?token"
    r"|(client|api)[-_]?secret|secret[-_]?(access[-_]?)?key)"
)
_CREDENTIAL_HEADER = re.compile(
    r"(?!.*(idempotency|websocket|page|cache))(.*-)?(auth|authorization|token|key|secret)"
)
# These names are too common to trust alone, so the value must look random as well.
_LOOSE_NAMES = {"token", "secret"}
_RANDOM = r"(?=[\w.+/%-]{0,200}\d)(?=[\w.+/%-]{0,200}[A-Za-z])[\w.+/%-]{20,}=*"
# A name and its value in any syntax: JSON, escaped JSON, YAML, a URL or a Python repr.
_ASSIGNMENT = re.compile(
    r"(?i)(?:api[-_]?key|authorization|password|(?:access|refresh|auth)[-_]?token|client[-_]?secret)"
    rf"""[\\"']{{0,3}} ?[:=](?:\s{{1,40}}- )?[\s\\"'\[]{{0,5}}(?:bearer |basic )?({_RANDOM})"""
)
_ASSIGNED_WORDS = ("key", "authorization", "password", "token", "secret")
_CREDENTIAL_PARAMETERS = {"key", "token", "sig", "x-amz-signature"}
# Load balancers and bot filters set these. They sign nobody in.
_HARMLESS_COOKIE = re.compile(
    r"(?i)__cf\w*|_cfuvid|AWSALB\w*|ARRAffinity\w*|acw_tc|guest_id\w*|personalization_id"
    r"|path|domain|expires|max-age|samesite|priority"
)
_PLACEHOLDER = re.compile(
    r"(?i)redact|scrub|sanitiz|censor|filtered|placeholder|example|dummy|x{5}|\*{3}|\.{3}|…"
    r"|<[^>]+>"
    r"|\$\{|\{\{|^\[.*\]$|12345678|abcdefgh|(?<![a-z0-9])(test|fake|mock|your|invalid|hidden)(?![a-z])"
)
_WORDS_ONLY = re.compile(
    r"(?:(?:[A-Z]?[a-z]{1,15}|[A-Z]{1,15})\d{0,3}(?:[-_. ]|$)|\d{1,4}(?:[-_. ]|$))+"
)


@dataclass(frozen=True)
class Secret:
    where: str
    what: str
    value: str = field(repr=False)

    @property
    def fingerprint(self) -> str:
        return sha256(self.value.encode("utf-8", "surrogatepass"))[:12]

    @property
    def remedy(self) -> str:
        return (
            f"holds {self.what}. Revoke it and record again with it filtered out, or, if it is "
            f'no secret, add "{self.fingerprint}" to allow_secrets in the settings'
        )


def find(path: str, data: bytes, document: Document, settings: Settings) -> list[Secret]:
    """Each distinct credential that the settings do not waive, by fingerprint or by path."""
    if glob_pattern(settings.allow_secrets).fullmatch(path):
        return []
    parsed = list(_in_document(document))
    # A file may wrap a value over lines, so the raw text can hold just a piece of a known one.
    loose = [
        each
        for each in _in_file(data, document)
        if not any(each.value in known.value for known in parsed)
    ]
    distinct = {secret.value: secret for secret in reversed([*parsed, *loose])}
    return [
        secret
        for secret in reversed(distinct.values())
        if secret.fingerprint not in settings.allow_secrets
    ]


def known_keys(text: str) -> Iterator[tuple[str, re.Match[str]]]:
    for key, pattern in _KEY_PATTERNS.items():
        # Searching for one character, then for the prefix, is far faster than the pattern.
        may_occur = key.prefix[-1] in text and key.prefix[0] in text
        start = text.find(key.prefix) if may_occur else -1
        for match in pattern.finditer(text, start) if start >= 0 else ():
            if key is _PRIVATE_KEY or not is_placeholder(match[0]):
                yield key.description, match


def is_placeholder(value: str) -> bool:
    if len(value) < 12 or len(set(value)) < 8:
        return True
    words = re.sub(
        r"(?<=[a-z]{2})(?=[A-Z][A-Za-z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})",
        " ",
        re.sub(r"[$%()]", "", value).strip("_"),
    )
    return bool(_PLACEHOLDER.search(value) or _WORDS_ONLY.fullmatch(words))


def _assignments(text: str) -> Iterator[re.Match[str]]:
    lowered = text.lower()
    if any(word in lowered for word in _ASSIGNED_WORDS):
        yield from (match for match in _ASSIGNMENT.finditer(text) if not is_placeholder(match[1]))


def _in_file(data: bytes, document: Document) -> Iterator[Secret]:
    try:
        text = formats.text_of(data)
    except FormatError:
        text = to_text(data, errors="replace")
    found = [(what, match.span()) for what, match in known_keys(text)]
    if not isinstance(document, Cassette) or any(
        each.response and each.response.body.problem for each in document.interactions
    ):
        found += [("a credential", match.span(1)) for match in _assignments(text)]
    for what, (start, end) in found:
        line = text.count("\n", 0, start) + 1
        yield Secret(f"line {line}", what, text[start:end])


def _in_document(document: Document) -> Iterator[Secret]:
    match document:
        case Cassette():
            for number, each in enumerate(document.interactions, 1):
                yield from _in_url(f"request {number}", each.request.url)
                for name, message in (("request", each.request), ("response", each.response)):
                    if message:
                        yield from _in_headers(f"{name} {number}", message.headers)
                        yield from in_value(f"{name} {number}, body", message.body.value)
        case Snapshot():
            for number, call in enumerate(document.calls, 1):
                yield from in_value(f"call {number}", [call.arguments, call.result])
        case Prompt() if document.kind == "prompt":
            yield from in_value("input", [document.input, document.state])
            yield from in_value("outputs", document.outputs)


def _in_url(where: str, url: str) -> Iterator[Secret]:
    if (login := re.match(r"\w+://[^/:@]*:([^/@]+)@", url)) and not is_placeholder(login[1]):
        yield Secret(f"{where}, URL", "a password", login[1])
    for parameter in url.partition("?")[2].split("&"):
        name, _, value = parameter.partition("=")
        is_credential = name.lower() in _CREDENTIAL_PARAMETERS or _CREDENTIAL_NAME.fullmatch(name)
        if is_credential and not is_placeholder(unquote(value)):
            yield Secret(f"{where}, query parameter {name}", "a credential", value)


def _in_headers(where: str, headers: dict[str, str]) -> Iterator[Secret]:
    for name, value in headers.items():
        if name in ("cookie", "set-cookie"):
            for cookie, content in re.findall(r"(?:^|[;,])\s*([^\s;,=]+)=([^;,]*)", value):
                if not _HARMLESS_COOKIE.fullmatch(cookie) and not is_placeholder(content):
                    yield Secret(f"{where}, header {name}", "a cookie", content)
        elif name == "location":
            yield from _in_url(f"{where}, header location", value)
        elif _CREDENTIAL_NAME.fullmatch(name) or _CREDENTIAL_HEADER.fullmatch(name):
            token = re.sub(r"(?i)^(bearer|basic|token|key|api-key)\s+", "", value)
            if not is_placeholder(token) and not _is_placeholder_login(value):
                yield Secret(f"{where}, header {name}", "a credential", token)


def _is_placeholder_login(header: str) -> bool:
    if header.lower().startswith("basic "):
        with suppress(ValueError):
            login = base64.b64decode(header[6:]).decode()
            return login.endswith((":pass", ":password")) or bool(_PLACEHOLDER.search(login))
    return False


def in_value(where: str, value: Json) -> Iterator[Secret]:
    texts = []
    for key, text in strings(value):
        if len(text) < 12:
            continue
        texts.append(text)
        is_named = len(key) > 5 and _CREDENTIAL_NAME.fullmatch(key) and len(text.split()) <= 2
        if (
            is_named or (key in _LOOSE_NAMES and re.fullmatch(_RANDOM, text))
        ) and not is_placeholder(text):
            yield Secret(f"{where}, {key}", "a credential", text)
    for what, match in known_keys("\n".join(texts)):
        yield Secret(where, what, match[0])
    # Images and audio are one long word, and hold no assignment.
    for match in _assignments("\n".join(text for text in texts if len(text) < 4000 or " " in text)):
        yield Secret(where, "a credential", match[1])


def blank(value: T, secrets: list[Secret]) -> T:
    """A copy with each secret starred out. Lengths stay, so offsets do too."""

    forms = {form for each in secrets for form in (each.value, unquote(each.value))}
    longest_first = sorted(forms, key=len, reverse=True)

    def walk(item: Any) -> Any:
        if isinstance(item, LanedText):
            return LanedText.of([span._replace(text=walk(span.text)) for span in item.spans])
        if isinstance(item, str):
            for form in longest_first:
                item = item.replace(form, "*" * len(form))
            return item
        if isinstance(item, list | tuple):
            return type(item)(map(walk, item))
        if isinstance(item, dict):
            return {walk(key): walk(each) for key, each in item.items()}
        if is_dataclass(item) and not isinstance(item, type):
            return replace(item, **{f.name: walk(getattr(item, f.name)) for f in fields(item)})
        return item

    blanked: T = walk(value) if secrets else value
    return blanked
