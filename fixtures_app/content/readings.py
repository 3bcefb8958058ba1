"""Facts about each stored content: kind, lanes, enum values and advice, from one parse."""

import time
from collections.abc import Iterable, Mapping

from django.db import transaction

from fixtures_app.content import store
from fixtures_app.content.giving_way import give_way
from fixtures_app.models import Project, Reading, Wording
from fixtures_app.models.fields import among, batches
from promptreview import credentials, formats
from promptreview.compare.fixtures import lanes_of
from promptreview.compare.http.enums import enum_values_in
from promptreview.compare.places import digests_in
from promptreview.compare.version import COMPARISON_VERSION
from promptreview.config import Settings
from promptreview.flaws.finding import flaws_in
from promptreview.flaws.flaw import with_flaws
from promptreview.formats.documents import Document
from promptreview.hashing import fingerprint
from promptreview.hygiene import advice_on, recorded_at
from promptreview.instructions import Instruction, instructions_in

# Each path with its content. A path may come with several.
Files = Mapping[str, str] | Iterable[tuple[str, str]]
_SAVE_EVERY = 50
_LARGE_FIELDS = {"wordings", "instructions"}


def of(
    project: Project,
    files: Files,
    settings: Settings,
    seconds: float = float("inf"),
    *,
    also: str = "",
) -> dict[str, Reading]:
    """By content. Past `seconds`, the rest is left for later. `also` is a large field to load."""
    version = fingerprint(COMPARISON_VERSION, settings.enum_paths)
    paths = {
        content: path for path, content in (files.items() if isinstance(files, Mapping) else files)
    }
    stored = project.readings.filter(version=version).defer(*_LARGE_FIELDS - {also})
    found = {
        reading.content: reading
        for batch in batches(paths)
        for reading in stored.filter(content__in=among(batch))
    }
    deadline = time.monotonic() + seconds
    for batch in batches(paths.keys() - found.keys(), _SAVE_EVERY):
        wordings: dict[str, Wording] = {}
        fresh = [
            _read(project, version, paths[c], c, settings, wordings)
            for c in batch
            if time.monotonic() < deadline
        ]
        # Content that was withheld may still arrive, so its absence is not remembered.
        if available := [each for each in fresh if each.is_available]:
            with transaction.atomic():
                # In one order, so that two readers of the same wordings cannot deadlock.
                ordered = [wordings[key] for key in sorted(wordings)]
                Wording.objects.bulk_create(ordered, ignore_conflicts=True, batch_size=150)
                available.sort(key=lambda each: each.content)
                Reading.objects.bulk_create(available, ignore_conflicts=True)
        found |= {reading.content: reading for reading in fresh}
    return found


def _read(
    project: Project,
    version: str,
    path: str,
    content: str,
    settings: Settings,
    wordings: dict[str, Wording],
) -> Reading:
    give_way()
    reading = Reading(project=project, version=version, content=content, kind=Reading.UNAVAILABLE)
    if (data := store.get(project, content)) is not None:
        document = formats.read(data, path)
        reading.kind = document.kind
        reading.lanes = lanes_of(document)
        reading.wordings = digests_in(document)
        reading.enums = sorted(enum_values_in(document, settings))
        advice = with_flaws(list(advice_on(document)), flaws_in(path, document))
        reading.advice = [finding.as_json() for finding in advice]
        reading.recorded_at = recorded_at(document)
        for each in _instructions(path, data, document):
            key, (is_tool, section, text, lanes) = each.key, each
            reading.instructions[key] = sorted({*reading.instructions.get(key, ()), *lanes})
            wordings[key] = Wording(
                project=project, key=key, is_tool=is_tool, section=section, text=text
            )
    return reading


def _instructions(path: str, data: bytes, document: Document) -> list[Instruction]:
    """Without secrets, as on every page. A reading does not depend on which ones are allowed."""
    found = instructions_in(document)
    if found and (secrets := credentials.find(path, data, document, Settings())):
        return instructions_in(credentials.blank(document, secrets))
    return found
