"""Keeping this machine's paths and its secrets out of a recording."""

import re
from functools import partial
from pathlib import Path
from urllib.parse import quote

from promptreview import credentials
from promptreview.credentials.looks import SHORTEST

ROOT, HOME, SECRET = "<PROJECT_ROOT>", "<HOME>", "<SECRET>"
# "/app" must not match in "/srv/app" or "example.com/app", but does after a literal "\n".
_BEFORE = r"(?:(?<![\w.~-])|(?<=\\[nt]))"
_AFTER = r"(?![\w-]|\.\w)"
_SEPARATOR = r"(?:/|\\{1,2})"
_WINDOWS_REST = r"(?P<rest>(?:\\{1,2}[\w.@-]+)*)"


class Scrubber:
    def __init__(self, root: str, home: str) -> None:
        places = {ROOT: root, HOME: home}
        self._places = {
            mark: place for mark, place in places.items() if len(place.strip("/\\")) > 2
        }
        aliases = [(mark, each) for mark, place in self._places.items() for each in _aliases(place)]
        # The longer first, since a project usually lies in the home folder.
        self._rules = [
            (mark, *_rule(place)) for mark, place in sorted(aliases, key=lambda each: -len(each[1]))
        ]

    @classmethod
    def for_this_machine(cls, root: Path) -> "Scrubber":
        try:
            return cls(str(root), str(Path.home()))
        except RuntimeError:
            return cls(str(root), "")

    def clean(self, text: str, secrets: tuple[str, ...] = ()) -> str:
        for mark, hint, pattern in self._rules:
            if not hint or hint in text:
                text = pattern.sub(partial(_placeholder, mark), text)
        if len(text) >= SHORTEST:
            keys = (found[0] for _, found in credentials.known_keys(text))
            text = credentials.blank_text(text, (*secrets, *keys), lambda _: SECRET)
        return text

    def restore(self, text: str) -> str:
        """So that a recorded path leads to the same file on the machine that replays."""
        for mark, place in self._places.items():
            text = text.replace(mark, place)
        return text


def _aliases(place: str) -> set[str]:
    """macOS has /var and /private/var for one folder, and homes are often links."""
    resolved = str(Path(place).resolve()) if Path(place).is_absolute() else place
    return {
        place,
        resolved,
        resolved.removeprefix("/private") if resolved.startswith("/private/") else place,
    }


def _rule(place: str) -> tuple[str, re.Pattern[str]]:
    """A substring to look for first, which is faster, and the pattern that finds the path."""
    names = [name for name in re.split(r"[/\\]", place) if name]
    patterns = [f"(?:{re.escape(name)}|{re.escape(quote(name, safe=':'))})" for name in names]
    if re.match(r"[A-Za-z]:", place):
        return "", re.compile(
            _BEFORE + _SEPARATOR.join(patterns) + _AFTER + _WINDOWS_REST, re.IGNORECASE
        )
    hint = max((name for name in names if name == quote(name)), key=len, default="")
    return hint, re.compile(_BEFORE + _SEPARATOR + _SEPARATOR.join(patterns) + _AFTER)


def _placeholder(mark: str, found: re.Match[str]) -> str:
    """The rest of a Windows path gets forward slashes, so that both systems record the same."""
    return mark + re.sub(r"\\+", "/", found.groupdict().get("rest") or "")
