"""Images, sound and documents that a request carries as base64."""

import base64
import binascii
import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

from promptreview.formats.documents import Json
from promptreview.hashing import sha256
from promptreview.providers import KNOWN

_DATA_URL = re.compile(r"data:([\w.+-]+/[\w.+-]+)?(?:;[\w=.-]+)*;base64,")
_BASE64 = re.compile(r"(?:[A-Za-z0-9+/]++|[A-Za-z0-9_-]++)={0,2}")
_SHORTEST_BLOB = 100
# What a browser may show. None of these can hold a script.
_IMAGES = {
    "image/png": re.compile(rb"\x89PNG\r\n\x1a\n"),
    "image/jpeg": re.compile(rb"\xff\xd8\xff"),
    "image/gif": re.compile(rb"GIF8[79]a"),
    "image/webp": re.compile(rb"RIFF....WEBP", re.DOTALL),
}


@dataclass(frozen=True)
class Attachment:
    declared_type: str
    data: bytes

    @cached_property
    def sha256(self) -> str:
        return sha256(self.data)

    @property
    def image_type(self) -> str:
        """By its bytes, whatever the request calls it."""
        return next((name for name, start in _IMAGES.items() if start.match(self.data)), "")

    def __str__(self) -> str:
        name = self.declared_type or self.image_type or "a file"
        return f"{name}, {len(self.data):,} bytes, sha256 {self.sha256[:12]}"


def attachment_in(
    value: Json, key: str, holder: dict[str, Json], *, any_blob: bool = False
) -> Attachment | None:
    """The file that `value` holds, if any. `holder` is the object in which it stands under `key`.

    In a chat, base64 under an unknown key is a signature. With `any_blob` it is taken for a file.
    """
    if isinstance(value, bytes):
        return Attachment(_type_in(holder), value)
    if not isinstance(value, str):
        return None
    if url := _DATA_URL.match(value):
        return _decoded(url[1] or "", value[url.end() :])
    declared = _type_in(holder)
    is_typed = key in KNOWN.typed_data_keys and declared and holder.get("type") != "text"
    is_file = is_typed or (is_blob(value) and (any_blob or key in KNOWN.file_data_keys))
    return _decoded(declared, value) if is_file else None


def is_blob(text: str) -> bool:
    """Base64 that nobody can read, such as a signature."""
    if len(text) < _SHORTEST_BLOB:
        return False
    url = _DATA_URL.match(text)
    # A long path or CONSTANT_NAME has base64's characters too, but not its mix of cases.
    sample = text[: 10 * _SHORTEST_BLOB]
    is_mixed = sum(map(str.isupper, sample)) > len(sample) / 4 and not sample.isupper()
    return bool(url or (is_mixed and _BASE64.fullmatch(text)))


def _type_in(holder: dict[str, Json]) -> str:
    names = (holder.get(key) for key in KNOWN.media_type_keys)
    return next((name for name in names if isinstance(name, str)), "")


# Both sides have the same file, and so has each request of a conversation.
@lru_cache(maxsize=4)
def _decoded(declared_type: str, text: str) -> Attachment | None:
    if not _BASE64.fullmatch(text):
        return None
    try:
        return Attachment(declared_type, base64.urlsafe_b64decode(text + "=="))
    except binascii.Error:
        return None
