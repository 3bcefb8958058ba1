"""Finding the changes of a run whose prompts or edits hold a text."""

import re
import time
from typing import NamedTuple

from fixtures_app.content import store
from fixtures_app.models import Change, ChangeSet, Project
from promptreview import formats
from promptreview.compare.fixtures import sections_alone
from promptreview.errors import FormatError

_SECONDS = 10


class Found(NamedTuple):
    changes: list[int]
    # Changes that there was no time to read.
    unread: int


def search_changes(project: Project, change_set: ChangeSet, query: str) -> Found:
    wanted, deadline = _plain(query), time.monotonic() + _SECONDS
    found, unread = [], 0
    for change in change_set.changes.defer("findings", "lanes").order_by("pk").iterator(100):
        if any(wanted in _plain(text) for text in _stored_texts(change)):
            found.append(change.pk)
        elif time.monotonic() > deadline:
            unread += 1
        elif _is_in_prompts(project, change, wanted):
            found.append(change.pk)
    return Found(found, unread)


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())


def _stored_texts(change: Change) -> list[str]:
    texts = [str(change), change.old_path, change.asked, change.headline]
    for edit in change.edit_list:
        texts += [
            edit.title,
            *(edit.before + side + edit.after for side in (edit.removed, edit.added)),
        ]
    return texts


def _is_in_prompts(project: Project, change: Change, wanted: str) -> bool:
    """Searches the new file, or a deleted one. Removed words are found in the edits."""
    data = store.get(project, change.new_content or change.old_content) or b""
    try:
        text = formats.text_of(data).casefold()
    except FormatError:
        return False
    # Parsing is slow, and no format escapes or wraps inside a plain word.
    if not all(word in text for word in re.findall(r"[a-z0-9]+", wanted)):
        return False
    return any(
        wanted in _plain("".join(block.new or "" for block in section.blocks))
        for section in sections_alone(formats.read(data, change.path), added=True)
    )
