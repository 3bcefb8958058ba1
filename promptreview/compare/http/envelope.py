"""Which query parameters and headers of a request are noise. Any other may choose the model."""

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import parse_qsl

from promptreview.compare.http.addresses import endpoint, split_url
from promptreview.credentials import looks, names
from promptreview.credentials.blanking import with_tokens_hashed
from promptreview.credentials.names import Tells
from promptreview.formats.documents import Request
from promptreview.providers import KNOWN

CREDENTIAL = "credential or signature"
INCIDENTAL = "incidental header"
_SIGNING_PARAMETER = re.compile("|".join(KNOWN.signing_parameters))
_KEY_IN_QUERY = re.compile("|".join(KNOWN.key_in_query))
_INCIDENTAL_HEADER = re.compile("|".join(KNOWN.incidental_headers))
# These can choose an API's version or a language, so only what clients send unasked is noise.
_USUAL_TYPE = (
    r"(\*/\*|text/(plain|event-stream)|multipart/form-data|application/(json|x-ndjson"
    r"|x-www-form-urlencoded|octet-stream|vnd\.amazon\.eventstream))"
    r"(; ?(charset|boundary|q)=[^,]*)?"
)
_USUAL_TYPES = re.compile(rf"({_USUAL_TYPE}(, ?|$))*", re.IGNORECASE)
_USUAL_VALUES = {
    "accept": _USUAL_TYPES,
    "content-type": _USUAL_TYPES,
    "accept-language": re.compile(r"\*"),
}


class Value(NamedTuple):
    # What may be printed or committed.
    shown: str
    # Why it is noise, if it is.
    noise: str = ""


_A_CREDENTIAL = Value("(a credential)", CREDENTIAL)


def parameters_of(request: Request) -> dict[str, Value]:
    repeated: dict[str, list[Value]] = {}
    query = split_url(request.url)[2]
    for name, text in parse_qsl(query, keep_blank_values=True, errors="surrogateescape"):
        repeated.setdefault(name, []).append(_parameter(request, name, text))
    return {
        name: Value(", ".join(each.shown for each in values), min(each.noise for each in values))
        for name, values in repeated.items()
    }


@lru_cache(maxsize=256)
def is_incidental(header: str) -> bool:
    return header not in KNOWN.behaviour_headers and bool(_INCIDENTAL_HEADER.fullmatch(header))


def header_value(name: str, text: str) -> Value:
    if name in KNOWN.behaviour_headers:
        return Value(text)
    usual = _USUAL_VALUES.get(name)
    if is_incidental(name) or (usual and (usual.fullmatch(text) or looks.is_stand_in(text))):
        return Value(text, INCIDENTAL)
    if names.of_header(name) is Tells.SURELY or looks.is_login(text):
        return _A_CREDENTIAL
    if names.of_header(name) or names.is_signature(name):
        return _credential_or_choice(text)
    return Value(with_tokens_hashed(text))


def chosen_headers(request: Request) -> dict[str, str]:
    return chosen({name: header_value(name, text) for name, text in request.headers.items()})


def chosen(values: dict[str, Value]) -> dict[str, str]:
    return {name: value.shown for name, value in sorted(values.items()) if not value.noise}


def _parameter(request: Request, name: str, text: str) -> Value:
    if (
        names.of_parameter(name) is Tells.SURELY
        or _SIGNING_PARAMETER.fullmatch(name.lower())
        or (name == "key" and _KEY_IN_QUERY.search(endpoint(request)))
    ):
        return _A_CREDENTIAL
    if names.of_parameter(name) or names.is_signature(name):
        return _credential_or_choice(text)
    return Value(text)


def _credential_or_choice(text: str) -> Value:
    if looks.may_be_a_credential(text):
        return _A_CREDENTIAL
    return Value(text, CREDENTIAL if looks.is_stand_in(text) else "")
