"""The lines of the project's own code that name a field of a response."""

import re
from collections.abc import Callable

from promptreview import limits
from promptreview.client.git import Git
from promptreview.reporting.sources import MOST_LINES, CodeLine, Source
from promptreview.sources.folders import is_aside

# Data, prose, and other people's code.
_NOT_CODE = (
    *(f"*.{end}" for end in ("json", "jsonl", "yaml", "yml", "har", "snap", "ambr", "httprr")),
    *(f"*.{end}" for end in ("md", "mdx", "rst", "txt", "csv", "lock", "ipynb", "map", "min.js")),
    *(f"{above}{name}/*" for name in ("node_modules", "vendor") for above in ("", "*/")),
)
_NAME = re.compile(r"[A-Za-z_][\w-]*", re.ASCII)
# A name on more lines than this is an everyday word, such as `id` or `type`.
_COMMON = 30


def lines_naming(
    git: Git,
    field: str,
    is_fixture: Callable[[str], bool],
    seconds_left: Callable[[], float],
    *,
    local: bool,
) -> Source | None:
    """`field` is a path, such as `choices[].message.refusal`."""
    *parents, name = re.sub(r"\[[^\]]*\]", "", field).split(".")
    if not _NAME.fullmatch(name):
        return None
    commit = () if git.revision == "HEAD" else (git.revision,)
    untracked = ("--untracked",) if local and not commit else ()

    def search(pattern: str, *options: str) -> str | None:
        return git.read_within(
            limits.MEGABYTE,
            seconds_left(),
            *("--no-literal-pathspecs", "grep", "-i", "-w", "-z", "-E", "--no-color", *options),
            *("--no-column", "-e", pattern, *commit, "--"),
            *(f":!{glob}" for glob in _NOT_CODE),
        )

    found = search(_spellings(name), "-I", "-n", *untracked)
    if found is None:
        return None
    texts = {
        CodeLine(path.removeprefix(f"{git.revision}:"), int(number)): text
        for path, number, text in re.findall(r"([^\0]+)\0(\d+)\0(.*)\n", found)
    }
    lines = [line for line in texts if not is_fixture(line.path)]
    parent = _spellings(parents[-1]) if parents and _NAME.fullmatch(parents[-1]) else "(?!)"
    with_parent = {
        line for line in lines if re.search(rf"\b{parent}\b", texts[line], re.IGNORECASE)
    }
    if not lines and git.ask("config", "--bool", "core.sparseCheckout") == "true":
        return None  # Most of the code was not searched.
    if not lines:
        # Search binary files too before saying that no code names it. git takes UTF-16 for binary,
        # because it has a null byte beside each letter.
        spread = "[^[:print:]]*".join(re.findall(r"\[_-\]\?|.", _spellings(name)))
        files = search(spread, "--text", "-l", *untracked)
        paths = (path.removeprefix(f"{git.revision}:") for path in (files or "").split("\0")[:-1])
        return Source() if files is not None and all(map(is_fixture, paths)) else None
    if len(lines) > _COMMON:
        lines = list(with_parent)
        if not 0 < len(lines) <= _COMMON:
            return None
    lines.sort(key=lambda line: (is_aside(line.path), line not in with_parent, line))
    return Source(lines[:MOST_LINES], max(len(lines) - MOST_LINES, 0))


def _spellings(name: str) -> str:
    """A pattern that matches `total_tokens`, `total-tokens` and Go's `TotalTokens`."""
    return re.sub(r"[_-]|(?<=[a-z])(?=[A-Z])", "[_-]?", name)
