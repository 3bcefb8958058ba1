"""Credentials in the parts of a document: addresses, headers, bodies and other values."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from urllib.parse import unquote

from promptreview.credentials import cookies, looks, names, streamed, texts
from promptreview.credentials.names import Tells
from promptreview.credentials.secret import Secret
from promptreview.formats.documents import Body, Cassette, Document, Json, Prompt, Request, Snapshot
from promptreview.formats.jsontext import unfold

_NAME_KEYS = ("name", "key", "Name", "Key", "header")
_VALUE_KEYS = ("value", "values", "Value", "Values")
_LONGEST_WORD = 4000


def in_document(document: Document) -> Iterator[Secret]:
    match document:
        case Cassette():
            for number, each in enumerate(document.interactions, 1):
                yield from _in_url(f"request {number}", each.request.url)
                for name, message in (("request", each.request), ("response", each.response)):
                    if message:
                        yield from _in_headers(f"{name} {number}", message.headers)
                        yield from _in_body(f"{name} {number}, body", message.body)
                yield from in_value(f"interaction {number}", each.unread)
            yield from in_value("file", document.unread)
        case Snapshot():
            for number, call in enumerate(document.calls, 1):
                values = [call.arguments, call.result, call.error, call.unread]
                yield from in_value(f"call {number}", values)
        case Prompt() if document.kind == "prompt":
            yield from in_value("input", [document.input, document.state])
            yield from in_value("outputs", document.outputs)


def in_address_and_headers(request: Request) -> list[Secret]:
    return [*_in_url("", request.url), *_in_headers("", request.headers)]


def _in_url(where: str, url: str) -> Iterator[Secret]:
    if (login := re.match(r"\w+://[^/:@]*:([^/@]+)@", url)) and not looks.is_placeholder(login[1]):
        yield Secret(f"{where}, URL", "a password", login[1])
    for parameter in url.partition("?")[2].split("&"):
        name, _, value = parameter.partition("=")
        tells, plain = names.of_parameter(name), unquote(value)
        is_credential = tells is Tells.SURELY or (tells and not looks.is_choice(plain))
        if is_credential and not looks.is_placeholder(plain):
            yield Secret(f"{where}, query parameter {name}", "a credential", value)
        else:
            for found in texts.encoded_in(value):
                yield Secret(f"{where}, query parameter {name}", found.what, found.value)


def _in_headers(where: str, headers: dict[str, str]) -> Iterator[Secret]:
    for name, value in headers.items():
        tells = names.of_header(name)
        if tells and names.is_cookie(name):
            for cookie in cookies.in_header(value):
                yield Secret(f"{where}, header {name}", "a cookie", cookie)
        elif name == "location":
            yield from _in_url(f"{where}, header location", value)
        elif tells is Tells.SURELY or (tells and looks.may_be_a_credential(value)):
            token = looks.without_scheme(value)
            if not looks.is_placeholder(token) and not looks.is_placeholder_login(value):
                yield Secret(f"{where}, header {name}", "a credential", token)
        elif "://" in value or "%" in value or value.startswith("{"):
            # A gateway's configuration is JSON in a header, and may hold the provider's key.
            yield from in_value(f"{where}, header {name}", unfold(value))


def _in_body(where: str, body: Body) -> Iterator[Secret]:
    whole = list(in_value(where, [body.value, body.unread]))
    yield from whole
    if isinstance(body.value, list):
        runs = streamed.runs_of(body.value)
        pieces = [piece.text for run in runs for piece in run]
        for secret in _in_texts(where, list(map(streamed.joined, runs))):
            if not any(secret.value in piece for piece in pieces):
                yield replace(secret, is_split=True)


def in_value(where: str, value: Json) -> Iterator[Secret]:
    named: list[tuple[str, str]] = []
    strings: list[str] = []

    def walk(key: str, item: Json) -> None:
        if isinstance(item, str):
            if len(item) >= looks.SHORTEST:
                strings.append(item)
                if names.of_field(key):
                    named.extend(_under(key, item))
        elif type(item) is dict:
            named.extend(_in_mapping(key, item))
            for name, each in item.items():
                walk(name, each)
        elif type(item) is list and not {float}.issuperset(map(type, item)):
            if type(item[0]) is str:
                named.extend(_in_flat_list(item))
            for each in item:
                walk(key, each)

    walk("", value)
    for name, text in named:
        what = "a cookie" if names.is_cookie(name) else "a credential"
        yield Secret(f"{where}, {name}", what, text)
    yield from _in_texts(where, strings)


def _under(key: str, text: str) -> Iterator[tuple[str, str]]:
    if names.of_field(key) is not Tells.SURELY:
        yield from _credentials(key, text)
    elif len(text.split()) <= 2 and not looks.is_placeholder(text):
        yield key, text


def _in_mapping(key: str, item: dict[str, Json]) -> Iterator[tuple[str, str]]:
    """Finds {"api_key": {"equalTo": VALUE}} and {"name": "api_key", "value": VALUE}."""
    if names.of_field(key) and names.is_cookie(key):
        yield from _credentials(key, item)
    elif names.of_field(key):
        for below in item:
            if names.holds_the_value(key, below):
                yield from _credentials(key, item[below])
    if not item.keys().isdisjoint(_VALUE_KEYS):
        name = next((item[each] for each in _NAME_KEYS if each in item), None)
        if isinstance(name, str) and names.of_field(name):
            yield from _credentials(name, next(item[each] for each in _VALUE_KEYS if each in item))


def _in_flat_list(items: list[Json]) -> Iterator[tuple[str, str]]:
    """Names and values in turn, as Node keeps headers."""
    for name, value in pairwise(items) if len(items) % 2 == 0 else ():
        if (
            isinstance(name, str)
            and isinstance(value, str)
            and len(value) >= looks.SHORTEST
            and (names.of_field(name) is Tells.SURELY or name.lower().endswith("cookie"))
        ):
            yield from _credentials(name, value)


def _credentials(name: str, value: Json) -> Iterator[tuple[str, str]]:
    if names.is_cookie(name):
        text = value if isinstance(value, str) else json.dumps(value, default=str)
        yield from ((name, cookie) for _, cookie in cookies.within(text, 0, len(text)))
        return
    for text in value if isinstance(value, list) else [value]:
        if isinstance(text, str) and not looks.is_placeholder_login(text):
            token = looks.without_scheme(text)
            if looks.is_credential(name, token):
                yield name, token


def _in_texts(where: str, strings: list[str]) -> Iterator[Secret]:
    if not strings:
        return
    # Skip base64 images and audio. Joining with a null keeps a name from matching the next string.
    worded = (
        text
        for text in strings
        if len(text) < _LONGEST_WORD or any(mark in text for mark in ' "?%')
    )
    for found in (*texts.keys_in("\n".join(strings)), *texts.named_in("\0".join(worded))):
        yield Secret(where, found.what, found.value)
