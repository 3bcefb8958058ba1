"""Which paths a fixture may have, as the server and `pull` both check, and matching by globs."""

import re
from collections.abc import Sequence
from functools import lru_cache

from promptreview import limits
from promptreview.errors import LimitError

# The manifest entry that holds a project's parsed settings. No file can have this path.
SETTINGS_PATH = "/settings"
# An edit of prompt text that no fixture shows goes by this and its source file's path.
SOURCE_PREFIX = "/source/"
# With a flaw's id, the path under which a reviewer calls it meant.
FLAW_PREFIX = "/flaw/"

_FORBIDDEN = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")
# Windows drops trailing dots and knows short names; macOS ignores zero-width characters.
_IGNORED_BY_MACOS = re.compile("[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]")
_GIT_FOLDER = re.compile(r"/(\.git|git~1)[. ]*[:/]", re.IGNORECASE)
_ABSOLUTE = re.compile(r"([A-Za-z]:)?[/\\]")
_VENDORED = re.compile(r"(^|/)(node_modules|vendor|site-packages|\.yarn)/")


def shown_path(path: str) -> str:
    return "Project settings" if path == SETTINGS_PATH else path.removeprefix(SOURCE_PREFIX)


def path_problem(path: str) -> str | None:
    """Why this cannot be the path of a file inside a work tree, or None if it can."""
    if not 0 < len(path) <= limits.PATH_LENGTH:
        return f"must have 1 to {limits.PATH_LENGTH} characters"
    if _FORBIDDEN.search(path):
        return "must be UTF-8 without control characters"
    if _ABSOLUTE.match(path):
        return "must be relative to the repository's root"
    framed = f"/{path}/"
    slashed = framed.replace("\\", "/")
    if "//" in framed or "/./" in framed or "/../" in slashed:
        return "must have no empty, '.' or '..' segment"
    if _GIT_FOLDER.search(slashed if path.isascii() else _IGNORED_BY_MACOS.sub("", slashed)):
        return "must not lead into .git"
    return None


def is_vendored(path: str) -> bool:
    """Is it part of someone else's package?"""
    return bool(_VENDORED.search(path))


def expand_braces(globs: Sequence[str]) -> list[str]:
    """The globs that those with braces stand for in a shell: `*.{txt,md}` is two."""
    expanded: list[str] = []
    for glob in (each for each in globs if "{" in each):
        import bracex  # Few projects use braces, and every pytest session loads this module.

        if len(glob) > limits.PATH_LENGTH:
            raise LimitError(f"a glob with braces may have {limits.PATH_LENGTH:,} characters")
        try:
            expanded += bracex.expand(glob, limit=limits.GLOBS_FROM_BRACES)
            is_too_much = len(expanded) > limits.GLOBS_FROM_BRACES
        except (bracex.ExpansionLimitException, RecursionError):
            is_too_much = True
        if is_too_much:
            raise LimitError(f"braces may stand for {limits.GLOBS_FROM_BRACES:,} globs in all")
    return expanded


@lru_cache(maxsize=64)
def glob_pattern(globs: tuple[str, ...]) -> re.Pattern[str]:
    """Match paths against globs. A glob that names a folder takes everything below it.

    Only `*`, `**`, `?` and braces are special. pytest puts brackets and braces into file names,
    so a glob with braces also matches as it is written.
    """
    wildcards = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
    alternatives = [
        "".join(
            wildcards.get(piece) or re.escape(piece)
            for piece in re.split(r"(\*\*/|\*\*|\*|\?)", glob.removeprefix("./").strip("/"))
        )
        for glob in (*globs, *expand_braces(globs))
    ]
    # Globs that match at any depth share one search for that depth, which is far quicker.
    anywhere = wildcards["**/"]
    deep = [each.removeprefix(anywhere) for each in alternatives if each.startswith(anywhere)]
    others = [each for each in alternatives if not each.startswith(anywhere)]
    either = "|".join([*others, f"{anywhere}(?:{'|'.join(deep) or '(?!)'})"])
    return re.compile(f"(?:{either})(?:/.*)?", re.DOTALL)
