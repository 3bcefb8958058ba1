"""Finding every place in a project that holds a given text."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, is_dataclass
from typing import Any, NamedTuple
from urllib.parse import unquote

from django.db.models import Model, QuerySet

from fixtures_app.content import store
from fixtures_app.models import Delivery, Part, Project
from promptreview import formats
from promptreview.charsets import to_text
from promptreview.formats.documents import Json
from promptreview.hashing import fingerprint
from promptreview.wording import shorten

BLANK = "[erased]"
# A message quotes a stretch of text, which may begin or end inside the secret.
_SHORTEST_PIECE = 12
# The other fields of a report are paths, which name what was decided.
_MESSAGES_IN_REPORT = (
    "verdicts",
    "withheld",
    "no_replay",
    "coverage",
    "not_checked",
    "stored_checks",
)


class Secret:
    def __init__(self, text: str) -> None:
        self.text, self._size = text, min(len(text), _SHORTEST_PIECE)
        pieces = {text[at : at + self._size] for at in range(len(text) - self._size + 1)}
        self._piece_starts = re.compile(f"(?={'|'.join(map(re.escape, pieces))})")

    def blank(self, value: Json) -> Json:
        """A copy without the secret or a long piece of it. Keys stay."""
        if isinstance(value, dict):
            return {key: self.blank(each) for key, each in value.items()}
        if isinstance(value, list):
            return [self.blank(each) for each in value]
        if not isinstance(value, str):
            return value
        kept: list[str] = []
        end = 0
        for piece in self._piece_starts.finditer(value):
            if piece.start() > end or not kept:
                kept += [value[end : piece.start()], BLANK]
            end = piece.start() + self._size
        return "".join(kept) + value[end:]

    def blank_report(self, report: dict[str, Any]) -> dict[str, Any]:
        blanked = {name: self.blank(report[name]) for name in _MESSAGES_IN_REPORT if name in report}
        if "jobs" in report:
            blanked["jobs"] = [self.blank_report(each) for each in report["jobs"]]
        return report | blanked

    def is_in_file(self, data: bytes, path: str) -> bool:
        """Also where the file escapes, wraps, encodes or compresses it."""
        if self.text in to_text(data, errors="replace"):
            return True
        # A stream spreads its text over events, under one key.
        by_key: dict[str, list[str]] = defaultdict(list)
        for key, text in _texts(formats.read(data, path)):
            by_key[key].append(text)
        joined = ("".join(texts).replace("\r\n", "\n") for texts in by_key.values())
        return any(self.text in text or self.text in unquote(text) for text in joined)


class Mention(NamedTuple):
    """A row that holds the secret, and what its fields will say instead."""

    what: str
    row: Model
    blanked: dict[str, Json]

    @property
    def lines(self) -> list[str]:
        return [shorten(text, 300) for _, text in _texts(self.blanked) if BLANK in text]


@dataclass
class Places:
    # The paths of each version of a fixture. Content that no run names has none.
    contents: dict[str, list[str]] = field(default_factory=dict)
    # The hashes of reports, which hold the replay messages.
    reports: list[str] = field(default_factory=list)
    mentions: list[Mention] = field(default_factory=list)
    # Paths and branches identify reviews, so they cannot be changed.
    names: list[str] = field(default_factory=list)

    @property
    def count(self) -> int:
        return len(self.contents) + len(self.reports) + len(self.mentions)

    @property
    def key(self) -> str:
        rows = [(each.what, each.row.pk) for each in self.mentions]
        return fingerprint(sorted(self.contents), self.reports, rows)


def find(project: Project, secret: Secret) -> Places:
    manifests = set(project.runs.values_list("manifest", flat=True))
    parts = Part.objects.filter(run__project=project)
    reports = {name for rows in (project.runs, parts) for (name,) in rows.values_list("report")}
    paths = _paths_by_content(project, manifests, reports)
    places = Places(mentions=_mentions(project, secret))
    for name in project.blobs.filter(erased=False).order_by("pk").values_list("sha256", flat=True):
        if name in paths:
            if secret.is_in_file(store.get(project, name) or b"", min(paths[name])):
                places.contents[name] = sorted(paths[name])
        elif name in reports:
            report = store.get_json(project, name)
            if secret.blank_report(report) != report:
                places.reports.append(name)
        elif name not in manifests and _is_in_leftover(secret, store.get(project, name) or b""):
            places.contents[name] = []
    names = {path for each in paths.values() for path in each}
    names |= set(project.runs.values_list("branch", flat=True))
    places.names = sorted(name for name in names if secret.text in name)
    return places


def _mentions(project: Project, secret: Secret) -> list[Mention]:
    deliveries = Delivery.objects.filter(integration__project=project)
    links = ("commit_url", "pull_request_url", "build_url")
    tables: list[tuple[str, QuerySet[Any], tuple[str, ...]]] = [
        (
            "Run",
            project.runs.all(),
            ("title", "description", "actor", *links, "no_replay", "stored_obligations"),
        ),
        ("Reason or note", project.reviews.exclude(reason=""), ("reason",)),
        ("Decided edit", project.reviews.filter(edit_count__gt=0), ("edits",)),
        ("Comment", project.comments.all(), ("text",)),
        ("Log entry", project.audit_events.all(), ("detail",)),
        ("Name of a token", project.tokens.all(), ("name",)),
        ("Error of an integration", project.integrations.all(), ("last_failure",)),
        ("Error of a delivery", deliveries.exclude(error=""), ("error",)),
    ]
    found = []
    for what, rows, fields in tables:
        for row in rows.order_by("pk").only(*fields).iterator():
            blanked = {name: secret.blank(getattr(row, name)) for name in fields}
            if changed := {k: new for k, new in blanked.items() if new != getattr(row, k)}:
                found.append(Mention(what, row, changed))
    return found


def _is_in_leftover(secret: Secret, data: bytes) -> bool:
    """For content that no run names, which may be a fixture or a report."""
    text = to_text(data, errors="replace")
    return secret.is_in_file(data, "") or secret.blank(text) != text


def _paths_by_content(
    project: Project, manifests: set[str], reports: set[str]
) -> dict[str, set[str]]:
    paths: dict[str, set[str]] = defaultdict(set)
    for manifest in manifests:
        for path, content in store.get_json(project, manifest).items():
            paths[content].add(path)
    for report in reports:
        for path, candidates in store.get_json(project, report).get("candidates", {}).items():
            for content in candidates:
                paths[content].add(path)
    sides = project.changes.values_list("path", "old_content", "new_content", "settings")
    decided = project.decisions.values_list("path", "content", "compared_with")
    for path, *contents in (*sides, *decided):
        for content in set(contents) - paths.keys():
            paths[content].add(path)
    return paths


def _texts(value: Any, key: str = "") -> Iterator[tuple[str, str]]:
    if is_dataclass(value):
        value = vars(value)
    if isinstance(value, dict):
        for name, each in value.items():
            yield "", name
            yield from _texts(each, name)
    elif isinstance(value, list | tuple):
        for each in value:
            yield from _texts(each, key)
    elif isinstance(value, str):
        yield key, value
