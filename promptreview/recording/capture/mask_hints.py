"""The masks that would hide a difference which is only an id or a time."""

import json
import re
from collections.abc import Callable
from dataclasses import replace

from promptreview.compare import volatile
from promptreview.compare.findings import Finding
from promptreview.config import Settings
from promptreview.credentials.blanking import HASHED

_PATTERNS = (
    HASHED,
    r"[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}",
    r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)?",
    # Not the date in a model's name.
    r"(?<![\w@-])\d{4}-\d\d-\d\d",
    r"\b\d\d:\d\d:\d\d(\.\d+)?",
    r"\b1\d{9}(\d{3}){0,3}(\.\d+)?\b",
    r"\b[0-9a-f]{16,}\b",
    r"\b[a-z]{2,10}[_-](?=[A-Za-z0-9]*[A-Z0-9])[A-Za-z0-9]{12,}\b",
    r"pytest-of-[^/\\]+[/\\]pytest-\d+([/\\]popen-gw\d+)?",
)


def masks_to_paste(
    settings: Settings, findings_with: Callable[[Settings], list[Finding]]
) -> list[str]:
    """Settings lines that add to the project's masks. Empty if more than ids and times differ."""

    def masking(patterns: list[str], paths: list[str]) -> Settings:
        return replace(
            settings,
            mask_patterns=(*settings.mask_patterns, *patterns),
            mask_paths=(*settings.mask_paths, *paths),
        )

    patterns = list(_PATTERNS)
    paths: list[str] = []
    for finding in findings_with(masking(patterns, paths)):
        key = re.search(r"(?:^|[ .])(\w+)$", finding.where)
        if key is None or not _is_volatile(key[1]):
            return []
        paths.append(f"$..{key[1]}")
    paths = list(dict.fromkeys(paths))
    if paths and findings_with(masking(patterns, paths)):
        return []
    for pattern in _PATTERNS[::-1]:
        fewer = [each for each in patterns if each != pattern]
        if not findings_with(masking(fewer, paths)):
            patterns = fewer
    masked = masking(patterns, paths)
    lists = {
        "mask_patterns": patterns and masked.mask_patterns,
        "mask_paths": paths and masked.mask_paths,
    }
    return [f"{name} = [{', '.join(map(_toml, each))}]" for name, each in lists.items() if each]


def _is_volatile(key: str) -> bool:
    """Not `max_tokens` or the like: the product chooses those, so a change matters."""
    return volatile.reason_in_snapshot(key) is not None and "token" not in key.lower()


def _toml(text: str) -> str:
    return f"'{text}'" if text.isprintable() and "'" not in text else json.dumps(text)
