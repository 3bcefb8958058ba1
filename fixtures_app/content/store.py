"""Content by hash."""

import json
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from django.db import connection

from fixtures_app.models import Blob, Project
from fixtures_app.models.fields import among, batches
from promptreview import limits
from promptreview.config import Settings
from promptreview.errors import LimitError
from promptreview.formats.compression import pack, unpack, zstd, zstd_frames
from promptreview.formats.recorded import is_recording
from promptreview.hashing import git_oid, sha256


def put(project: Project, contents: Iterable[bytes]) -> None:
    by_hash = {sha256(data): data for data in contents}
    new = (by_hash[name] for name in by_hash.keys() - present(project, by_hash))
    _save([_blob(project, data, pack(data)) for data in new])


def put_frames(project: Project, frames: bytes) -> int:
    """Each zstd frame is one content, and is stored as it came. Returns how many there were."""
    blobs: list[Blob] = []
    unpacked = 0
    for frame in zstd_frames(frames):
        blobs.append(_blob(project, unpack(frame, limits.FILE_BYTES), frame))
        unpacked += blobs[-1].size
        if unpacked > limits.REQUEST_BYTES or len(blobs) > limits.CONTENTS_IN_REQUEST:
            megabytes = limits.REQUEST_BYTES // limits.MEGABYTE
            raise LimitError(f"more than {limits.CONTENTS_IN_REQUEST:,} frames or {megabytes} MB")
    _save(blobs)
    return len(blobs)


def _blob(project: Project, data: bytes, packed: bytes) -> Blob:
    names = {"sha256": sha256(data), "git_oid": git_oid(data)}
    ours = is_recording(data)
    return Blob(project=project, size=len(data), packed=packed, is_recording=ours, **names)


def _save(blobs: list[Blob]) -> None:
    # In one order, so that two uploads of the same contents cannot deadlock.
    blobs.sort(key=lambda blob: blob.sha256)
    Blob.objects.bulk_create(blobs, ignore_conflicts=True, batch_size=200)


def as_json(value: Any, indent: int | None = None) -> bytes:
    return json.dumps(value, sort_keys=True, indent=indent).encode()


def put_json(project: Project, value: Any) -> str:
    data = as_json(value)
    put(project, [data])
    return sha256(data)


def present(project: Project, hashes: Collection[str]) -> set[str]:
    return {name for (name,) in _look_up(project, "sha256", hashes)}


def recordings_among(project: Project, hashes: Iterable[str]) -> set[str]:
    recordings = project.blobs.filter(is_recording=True).values_list("sha256", flat=True)
    if not recordings.exists():
        return set()
    return {name for batch in batches(hashes) for name in recordings.filter(sha256__in=batch)}


def by_git_oid(project: Project, oids: Collection[str]) -> dict[str, str]:
    return dict(_look_up(project, "git_oid", oids, "sha256"))


def get(project: Project, content: str) -> bytes | None:
    """None if it was withheld, erased or never sent."""
    return get_each(project, [content])[0]


def get_each(project: Project, contents: Sequence[str]) -> list[bytes | None]:
    rows = _look_up(project, "sha256", contents, "packed", "erased")
    packed = {name: data for name, data, erased in rows if not erased}
    return [zstd.decompress(packed[each]) if each in packed else None for each in contents]


def _look_up(project: Project, column: str, values: Iterable[str], *more: str) -> list[Any]:
    """In SQL: an upload asks this for each change, and Django takes longer to write the query
    than the database takes to answer it."""
    select = f"SELECT {', '.join([column, *more])} FROM {Blob._meta.db_table} WHERE project_id = %s"
    rows = []
    for batch in batches(values):
        with connection.cursor() as cursor:
            cursor.execute(f"{select} AND {column} IN ({among(batch).sql})", [project.pk, *batch])
            rows += cursor.fetchall()
    return rows


def get_json(project: Project, content: str) -> dict[str, Any]:
    data = get(project, content) if content else None
    return json.loads(data) if data else {}


def get_settings(project: Project, content: str) -> Settings:
    return Settings.from_stored(get_json(project, content))
