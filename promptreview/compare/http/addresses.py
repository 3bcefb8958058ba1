"""What a request's address says."""

import re
from urllib.parse import unquote, urlsplit

from promptreview.formats.documents import Request
from promptreview.providers import KNOWN

# The model's name in a path, as in /models/NAME:generateContent or /model/NAME/converse.
_MODEL = re.compile(
    rf"/({'|'.join(KNOWN.model_segments)})/(?P<name>.+?)(?=(:[a-zA-Z]+|/(chat/)?[a-z-]+)?$)"
)
_VARIABLE_SEGMENT = re.compile(r"(?<=/)[^/:]*\d[^/:]*")
_LOCAL_PORT = re.compile(r"^(\w+://(?:[^/@]*@)?(?:localhost|127\.0\.0\.1|\[::1\])):\d+")


def split_url(url: str) -> tuple[str, str, str]:
    """Origin, path and query. A local server's port is left out: it changes with every run."""
    try:
        parts = urlsplit(_LOCAL_PORT.sub(r"\1", url))
    except ValueError:
        return "", url, ""
    origin = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}" if parts.netloc else ""
    return origin, parts.path, parts.query


def endpoint(request: Request) -> str:
    origin, path, _ = split_url(request.url)
    return f"{request.method} {origin.partition('://')[2]}{path}".strip()


def model_asked(request: Request) -> str:
    """The model that a request names, in its body or in its path."""
    body = request.body.value
    if isinstance(body, dict) and isinstance(body.get("model"), str):
        return str(body["model"])
    in_path = _MODEL.search(split_url(request.url)[1])
    return unquote(in_path["name"]) if in_path else ""


def route(request: Request) -> tuple[str, str]:
    """The method and the path's end, whatever model, ids or API version stand in it."""
    path = _VARIABLE_SEGMENT.sub("*", _MODEL.sub(r"/\1/*", split_url(request.url)[1]))
    return request.method, "/".join(path.rstrip("/").split("/")[-2:])
