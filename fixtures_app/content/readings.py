"""Facts about each stored content: kind, lanes, enum values and advice, from one parse."""

import time
from collections.abc import Mapping

from fixtures_app.content import store
from fixtures_app.content.giving_way import give_way
from fixtures_app.models import Project, Reading
from fixtures_app.models.fields import batches
from promptreview import formats
from promptreview.compare.fixtures import lanes_of
from promptreview.compare.http.enums import enum_values_in
from promptreview.compare.places import digests_in
from promptreview.compare.version import COMPARISON_VERSION
from promptreview.config import Settings
from promptreview.flaws.finding import flaws_in
from promptreview.flaws.flaw import with_flaws
from promptreview.hashing import fingerprint
from promptreview.hygiene import advice_on, recorded_at

_UNAVAILABLE = "unavailable"
_SAVE_EVERY = 50


def of(
    project: Project, files: Mapping[str, str], settings: Settings, seconds: float = float("inf")
) -> dict[str, Reading]:
    """By content, for `files` (path to content). Past `seconds`, the rest is left for later."""
    version = fingerprint(COMPARISON_VERSION, settings.enum_paths)
    paths = {content: path for path, content in files.items()}
    found = {
        reading.content: reading
        for batch in batches(paths)
        for reading in project.readings.filter(version=version, content__in=batch)
    }
    deadline = time.monotonic() + seconds
    for batch in batches(paths.keys() - found.keys(), _SAVE_EVERY):
        fresh = [
            _read(project, version, paths[c], c, settings)
            for c in batch
            if time.monotonic() < deadline
        ]
        # Content that was withheld may still arrive, so its absence is not remembered.
        Reading.objects.bulk_create(
            [each for each in fresh if each.kind != _UNAVAILABLE], ignore_conflicts=True
        )
        found |= {reading.content: reading for reading in fresh}
    return found


def _read(project: Project, version: str, path: str, content: str, settings: Settings) -> Reading:
    give_way()
    reading = Reading(project=project, version=version, content=content, kind=_UNAVAILABLE)
    if (data := store.get(project, content)) is not None:
        document = formats.read(data, path)
        reading.kind = document.kind
        reading.lanes = lanes_of(document)
        reading.wordings = digests_in(document)
        reading.enums = sorted(enum_values_in(document, settings))
        advice = with_flaws(list(advice_on(document)), flaws_in(path, document))
        reading.advice = [finding.as_json() for finding in advice]
        reading.recorded_at = recorded_at(document)
    return reading
