"""Finding every place in a project that holds a secret, and what it would say without it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, is_dataclass
from functools import partial
from typing import Any, NamedTuple

from django.db.models import Model, Q, QuerySet

from fixtures_app.content import store
from fixtures_app.models import Card, ChangeSet, Part, Project
from fixtures_app.models.fields import batches
from fixtures_app.operations.secret_text import Secret, blank
from fixtures_app.operations.stored_texts import rewritten, tables
from fixtures_app.rule.acceptance import State
from fixtures_app.rule.checks import VERDICTS
from fixtures_app.rule.gate import Outcome, Owed
from promptreview import formats
from promptreview.charsets import to_text
from promptreview.compare.kinds import SEVERITIES, Kind
from promptreview.credentials.blanking import Span
from promptreview.hashing import fingerprint

_AROUND = 60
# Stored as codes, so they stay even if one is somebody's password.
_OWN_WORDS = {*State, *Outcome, *Owed, *Kind, *SEVERITIES, *VERDICTS}


class Match(NamedTuple):
    """A stretch of a text that would be blanked, with the words around it."""

    where: str
    before: str
    found: str
    after: str

    @property
    def key(self) -> str:
        return fingerprint(*self)


@dataclass
class Places:
    # The paths of each version of a fixture. Content that no run names has none.
    contents: dict[str, list[str]] = field(default_factory=dict)
    # How often each is there: the secret or its credential part, and other pieces of it.
    whole: Counter[Match] = field(default_factory=Counter)
    partial: Counter[Match] = field(default_factory=Counter)
    # Paths, branches and commits identify reviews, so they cannot be changed.
    names: set[str] = field(default_factory=set)

    @property
    def count(self) -> int:
        return len(self.contents) + self.whole.total()

    @property
    def key(self) -> str:
        return fingerprint(sorted(self.contents), sorted(self.whole))


class Search:
    """`ticked` has the keys of the partial matches that are to go too."""

    def __init__(self, project: Project, secret: Secret, ticked: Collection[str] = ()) -> None:
        self._project, self._secret, self._ticked = project, secret, ticked
        self._manifests = set(project.runs.values_list("manifest", flat=True))
        with_reports = (project.runs, Part.objects.filter(run__project=project))
        self._reports = {name for rows in with_reports for (name,) in rows.values_list("report")}
        self._paths = _paths_by_content(project, self._manifests, self._reports)
        self._names = {
            *(path for paths in self._paths.values() for path in paths),
            *(name for run in project.runs.values_list("branch", "target_branch") for name in run),
            *project.runs.values_list("commit", flat=True),
            *project.runs.values_list("head_commit", flat=True),
            project.slug,
            project.default_branch,
        }
        self.places = Places(names=set(filter(secret.whole_in, self._names)))

    def run(self) -> Places:
        self.places.contents = dict(self._contents())
        for _ in (*self.rows(), *self.reports()):
            pass
        return self.places

    def rows(self) -> Iterator[tuple["QuerySet[Any]", dict[str, Any]]]:
        """Each row that would change, and its new values."""
        made_again = derived_from(self._project, self.places.contents)
        for rows, fields in tables(self._project):
            skipped, what = made_again.get(rows.model, ()), rows.model._meta.verbose_name
            for pk, *values in rows.values_list("pk", *(f.name for f in fields)).iterator():
                changed = {}
                for column, old in zip(fields, values, strict=True) if pk not in skipped else ():
                    new = rewritten(old, partial(self.blanked, f"{what}: {column.verbose_name}"))
                    if new != old:
                        limit = column.max_length
                        changed[column.name] = new[:limit] if limit else new
                if changed:
                    yield rows.filter(pk=pk), changed

    def reports(self) -> Iterator[tuple[str, dict[str, Any]]]:
        """Each report that would change, by its hash, and its new content."""
        for name in sorted(self._reports):
            old = store.get_json(self._project, name)
            if (new := rewritten(old, partial(self.blanked, "message from CI"))) != old:
                yield name, new

    def blanked(self, where: str, text: str) -> str:
        if text in self._names or text in _OWN_WORDS:
            return text
        spans = self._secret.whole_in(text)
        self.places.whole.update(_match(where, text, span) for span in spans)
        text = blank(text, spans)
        pieces = {span: _match(where, text, span) for span in self._secret.pieces_in(text)}
        self.places.partial.update(pieces.values())
        return blank(text, [span for span, match in pieces.items() if match.key in self._ticked])

    def _contents(self) -> Iterator[tuple[str, list[str]]]:
        blobs = self._project.blobs.filter(erased=False).order_by("pk")
        for name in blobs.values_list("sha256", flat=True):
            paths = sorted(self._paths.get(name, ()))
            if paths or (name not in self._manifests and name not in self._reports):
                data = store.get(self._project, name) or b""
                if is_in_file(self._secret, data, min(paths, default="")):
                    yield name, paths


def _match(where: str, text: str, span: Span) -> Match:
    start, end = span
    before = "…" * (start > _AROUND) + text[max(0, start - _AROUND) : start]
    after = text[end : end + _AROUND] + "…" * (len(text) > end + _AROUND)
    return Match(where, before, text[start:end], after)


def is_in_file(secret: Secret, data: bytes, path: str) -> bool:
    """Also where the file compresses it, or spreads it over the events of a stream."""
    if secret.whole_in(to_text(data, errors="replace")):
        return True
    by_key: dict[str, list[str]] = defaultdict(list)
    for key, text in _texts(formats.read(data, path)):
        by_key[key].append(text)
    return any(secret.whole_in("".join(texts)) for texts in by_key.values())


def derived_from(project: Project, contents: Collection[str]) -> dict[type[Model], set[int]]:
    """The ids of the rows that are made again when these contents are erased."""
    found: dict[type[Model], set[int]] = defaultdict(set)
    for batch in batches(contents):
        changes = project.changes.filter(Q(old_content__in=batch) | Q(new_content__in=batch))
        sets = ChangeSet.objects.filter(changes__in=changes)
        cards = Card.objects.filter(change_set__in=sets)
        for rows in (changes, sets, cards, project.readings.filter(content__in=batch)):
            found[rows.model].update(rows.values_list("pk", flat=True))
    return found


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
