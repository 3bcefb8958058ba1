"""Which names say that their value is a credential: of a field, a variable, a header or a link."""

import re
from enum import IntEnum
from functools import lru_cache


class Tells(IntEnum):
    NOTHING = 0
    # The value decides: `token=ETH` is a choice.
    MAYBE = 1
    SURELY = 2


# Each telling word, with the words before it that leave no doubt.
_TELLING = {
    "key": r"api|subscription|secret(_?access)?",
    "token": r"access|auth(orization)?|bearer|refresh|id|session|security|private|api",
    "secret": r"client|api",
    "password": "",
    **dict.fromkeys(("passwd", "passphrase", "pass", "pwd", "auth", "authorization")),
    **dict.fromkeys(("credential", "credentials", "jwt", "csrf", "xsrf", "cookie", "cookies")),
}
_SURE = "|".join(f"({lead})_?{word}" for word, lead in _TELLING.items() if lead is not None)
_SURE_NAME = re.compile(rf"(proxy_)?authorization|(.*_)?({_SURE})")
# Most keys are those of a table or a cache.
_KEY = r"(private|access|signing|encryption|master|admin|auth|account|app|role|consumer)_?key"
_ALONE = "|".join(word for word in _TELLING if word != "key")
# These tell in the middle of a name too, as in SHOP_API_KEY_PROD. `pass` and `auth` do not.
_MAYBE_NAME = re.compile(
    rf"(.*_)?({_ALONE})|.*({_SURE}|(\b|_)({_KEY}|token|secret))\d*(_(?P<rest>.+))?"
    r"|.+_(pass|pwd)_(prod|production|dev|staging|live|\d+)"
)
# What describes a credential and does not hold it: API_KEY_ID, or {"api_key": {"name": …}}.
_ABOUT = re.compile(
    r"ids?|uuid|name|type|description|title|ref|ur[il]|path|file|dir|arn|env|hash(ed)?|sha\d*"
    r"|digest|fingerprint|prefix|hint|pattern|format|examples?|enum|required|version|model|at|by"
    r"|address|endpoint|label|count|limit|usage|expir\w+|reset|time|date|policy|scope|owner"
)
# Tokens and keys that mark a place in a list or name a request, and let nobody in.
_BOOKKEEPING = re.compile(
    r"(?i:(page|paging|pagination|next|continuation|cursor|idempotency|websocket)[-_]?(token|key))"
    r"|([Ss]ync|[Rr]esume|[Cc]hange|[Aa]ction|[Tt]racking|lientRequest)[-_]?[Tt]oken|cache.*key"
)
_PASSWORD = re.compile(r"pass|pwd|secret")
_COOKIE = re.compile(r"(.*_)?cookies?(_?(header|string|jar))?")
_SIGNATURES = ("sig", "signature")
# Elsewhere these name many things. In a link they give access.
_IN_LINKS = ("key", "sig", "x-amz-signature", "x-goog-signature")
_CAPITAL = re.compile(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})")
LONGEST = 100
# Every telling name has one of these in it.
_WORDS = (*_TELLING, *_SIGNATURES)
STEMS = [word for word in _WORDS if not any(word.startswith(w) for w in {*_WORDS} - {word})]


@lru_cache(maxsize=4096)
def of_field(name: str) -> Tells:
    if len(name) >= LONGEST:
        return Tells.NOTHING
    words = _words(name)
    # forgotPassword and "login.password" tend to hold labels and links.
    if _SURE_NAME.fullmatch(words) and not re.search(r"[a-z]Password$|[. ]", name):
        return Tells.SURELY
    maybe = _MAYBE_NAME.fullmatch(words) or _COOKIE.fullmatch(words)
    if not maybe or _BOOKKEEPING.search(name) or _is_about(maybe.groupdict().get("rest") or ""):
        return Tells.NOTHING
    return Tells.MAYBE


@lru_cache(maxsize=4096)
def of_header(name: str) -> Tells:
    """A header that ends in a telling word is a login, though a key or a token may be a route."""
    words = _words(name)
    last = words.rpartition("_")[2]
    if last == "key" and not _BOOKKEEPING.search(name):
        return max(of_field(name), Tells.MAYBE)
    if re.search(r"(\b|_)[cx]srf", words) or (last in _TELLING and last not in ("key", "token")):
        return Tells.SURELY
    return of_field(name)


def of_parameter(name: str) -> Tells:
    return Tells.MAYBE if name.lower() in _IN_LINKS else of_field(name)


def is_signature(name: str) -> bool:
    """It is good for one request, so it is noise and seldom a secret."""
    return name.lower().rpartition("-")[2] in _SIGNATURES


def is_password(name: str) -> bool:
    """Of a telling name: may a person have chosen its value?"""
    return _PASSWORD.search(name.lower()) is not None


def is_cookie(name: str) -> bool:
    return _COOKIE.fullmatch(_words(name)) is not None


def holds_the_value(name: str, key: str) -> bool:
    """In {NAME: {KEY: …}}, may KEY hold the credential? `equalTo` may, and `id` may not."""
    if of_field(name) is Tells.SURELY:
        return not _is_about(key)
    return key in ("value", "default", "equalTo", "is", "contains")


def _is_about(name: str) -> bool:
    return _ABOUT.fullmatch(_words(name).rpartition("_")[2]) is not None


def _words(name: str) -> str:
    """`x-apiKey` becomes `x_api_key`."""
    return re.sub(r"[\W_]+", "_", _CAPITAL.sub("_", name)).strip("_").lower()
