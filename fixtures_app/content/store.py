"""Content by hash."""

import json
from collections.abc import Collection, Iterable
from typing import Any

from fixtures_app.models import Blob, Project
from fixtures_app.models.fields import batches
from promptreview.config import Settings
from promptreview.formats.compression import zstd
from promptreview.hashing import git_oid, sha256

# About as small as zlib's default makes it, in a fraction of the time.
_LEVEL = 3


def put(project: Project, contents: Iterable[bytes]) -> None:
    by_hash = {sha256(data): data for data in contents}
    new = sorted(by_hash.keys() - present(project, by_hash))
    blobs = [
        Blob(
            project=project,
            sha256=name,
            git_oid=git_oid(data),
            size=len(data),
            packed=zstd.compress(data, _LEVEL),
        )
        for name in new
        for data in [by_hash[name]]
    ]
    Blob.objects.bulk_create(blobs, ignore_conflicts=True, batch_size=200)


def as_json(value: Any, indent: int | None = None) -> bytes:
    return json.dumps(value, sort_keys=True, indent=indent).encode()


def put_json(project: Project, value: Any) -> str:
    data = as_json(value)
    put(project, [data])
    return sha256(data)


def present(project: Project, hashes: Collection[str]) -> set[str]:
    return {
        name
        for batch in batches(hashes)
        for name in project.blobs.filter(sha256__in=batch).values_list("sha256", flat=True)
    }


def by_git_oid(project: Project, oids: Collection[str]) -> dict[str, str]:
    return {
        oid: name
        for batch in batches(oids)
        for oid, name in project.blobs.filter(git_oid__in=batch).values_list("git_oid", "sha256")
    }


def get(project: Project, content: str) -> bytes | None:
    """None if it was withheld, erased or never sent."""
    packed = project.blobs.filter(sha256=content, erased=False).values_list("packed", flat=True)
    return next((zstd.decompress(each) for each in packed), None)


def get_json(project: Project, content: str) -> dict[str, Any]:
    data = get(project, content) if content else None
    return json.loads(data) if data else {}


def get_settings(project: Project, content: str) -> Settings:
    return Settings.from_stored(get_json(project, content))
