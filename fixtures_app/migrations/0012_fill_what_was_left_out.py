"""Gives the rows that 0.1 stored the facts that later versions store, so that no code guesses."""

import hashlib
import json
from typing import Any

from django.db import migrations

from promptreview.formats.compression import zstd


def name_the_causes(apps: Any, _: Any) -> None:
    failed = apps.get_model("fixtures_app", "Delivery").objects.exclude(error="")
    failed.filter(cause="").update(cause="the last attempt failed")


def name_the_jobs(apps: Any, _: Any) -> None:
    model = apps.get_model("fixtures_app", "Part")
    parts = list(model.objects.filter(jobs=[]))
    for part in parts:
        part.jobs = [["", part.index, part.total, part.pipeline_id, part.attempt]]
    model.objects.bulk_update(parts, ["jobs"], batch_size=200)


def list_the_checked_cassettes(apps: Any, _: Any) -> None:
    """A night's report named what was recorded. Failed recordings are among its problems."""
    blobs = apps.get_model("fixtures_app", "Blob").objects
    for night in apps.get_model("fixtures_app", "Run").objects.filter(event="schedule"):
        blob = blobs.filter(project=night.project_id, sha256=night.report, erased=False).first()
        report = json.loads(zstd.decompress(blob.packed)) if blob else {}
        if "checked" in report:
            continue
        report["checked"] = report.get("rerecorded", [])
        data = json.dumps(report, sort_keys=True).encode()
        night.report = hashlib.sha256(data).hexdigest()
        facts = {
            "git_oid": hashlib.sha1(b"blob %d\0%s" % (len(data), data)).hexdigest(),
            "size": len(data),
            "packed": zstd.compress(data),
        }
        blobs.get_or_create(project_id=night.project_id, sha256=night.report, defaults=facts)
        night.save(update_fields=["report"])


class Migration(migrations.Migration):
    dependencies = [("fixtures_app", "0011_job_failures")]

    operations = [
        migrations.RunPython(step, migrations.RunPython.noop)
        for step in (name_the_causes, name_the_jobs, list_the_checked_cassettes)
    ]
