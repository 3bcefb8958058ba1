"""A prompt fixture as a file: its bytes, its folder, and the hash in its name."""

import json
import re
from pathlib import Path
from typing import TypeAlias

from promptreview import formats
from promptreview.config import Workspace
from promptreview.errors import FormatError
from promptreview.formats import jsontext, prompt
from promptreview.formats.documents import Json
from promptreview.hashing import sha256

Fixture: TypeAlias = dict[str, Json]


def fixture_bytes(content: dict[str, Json]) -> bytes:
    """A fixture's bytes. The same content gives the same bytes on every machine."""
    text = json.dumps(content, indent=2, ensure_ascii=False) + "\n"
    return text.encode("utf-8", "backslashreplace")


def with_checksum(fixture: Fixture) -> bytes:
    order = ("builder", "shape", "label", "input", "state", "outputs")
    content = {"promptreview": prompt.VERSION, "recorder": prompt.RECORDER}
    content |= {
        key: prompt.split_texts(fixture[key])
        for key in order
        if fixture.get(key) or key in ("input", "outputs")
    }
    # Keys that a newer promptreview has written are kept.
    content |= {key: fixture[key] for key in fixture if key not in (*content, *order, "checksum")}
    return fixture_bytes(content | {"checksum": prompt.checksum(content)})


def load_fixture(data: bytes) -> Fixture:
    """All that a prompt fixture holds, in the form that `with_checksum` takes."""
    value = jsontext.loads(formats.text_of(data).removeprefix("\ufeff"))
    if not isinstance(value, dict) or "outputs" not in value or not prompt.read(value):
        raise FormatError("no prompt fixture")
    return {key: prompt.join_texts(item, {}) for key, item in value.items()}


def folder_for(workspace: Workspace, builder: str) -> Path:
    return workspace.root / workspace.settings.record_to / slug(builder.replace(":", "."))


def entry_hash(fixture: Fixture) -> str:
    """The hash of the input in a file's name, by which a repeated turn finds its file."""
    entry = {key: fixture.get(key) or "" for key in ("builder", "shape")}
    entry |= {key: fixture.get(key) or {} for key in ("input", "state")}
    # Not sorted: the order of a dictionary can change the prompt.
    return sha256(json.dumps(entry).encode())[:12]


def slug(text: str) -> str:
    return re.sub(r"[^\w.]+", "-", text).strip("-.")
