"""Globs in the settings that match no file. A typing error in one would turn a check off."""

import re
from collections.abc import Iterable

from promptreview.config import GLOB_SETTINGS, USUAL, Settings
from promptreview.paths import glob_pattern

# Besides globs, `allow_secrets` holds these.
_FINGERPRINT = re.compile(r"[0-9a-f]{12}")


def unmatched_globs(settings: Settings, paths: Iterable[str]) -> list[str]:
    """A sentence for each. `paths` is read only until every glob has matched."""
    waiting = {
        (name, glob): glob_pattern((glob,))
        for name in GLOB_SETTINGS
        for glob in getattr(settings, name)
        if glob != USUAL and not (name == "allow_secrets" and _FINGERPRINT.fullmatch(glob))
    }
    if not waiting:
        return []
    # One search for all globs spares most paths a search for each.
    any_glob = re.compile("|".join(each.pattern for each in waiting.values()), re.DOTALL)
    only_excluded = set()
    for path in filter(any_glob.fullmatch, paths):
        for name, glob in [key for key, pattern in waiting.items() if pattern.fullmatch(path)]:
            if name == "fixtures" and settings.is_excluded(path):
                only_excluded.add((name, glob))
            else:
                del waiting[name, glob]
        if not waiting:
            break
    return [
        f"{glob!r} in `{name}` matches no file"
        + " that `exclude` leaves in" * ((name, glob) in only_excluded)
        for name, glob in waiting
    ]
