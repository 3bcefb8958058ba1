"""Edits are stored by field name, and a rename's rows get the new path that is in their key.

Nothing here is imported from the app, so that later changes to it cannot change this.
"""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable
from itertools import chain
from typing import Any

from django.db import migrations

_EDIT_FIELDS = ("key", "kind", "severity", "title", "before", "removed", "added", "after")
_BATCH = 200


def name_edit_fields(apps: Any, _editor: Any) -> None:
    for name in ("Change", "Card"):
        rows, last = apps.get_model("fixtures_app", name).objects, 0
        while batch := list(rows.filter(pk__gt=last).only("edits").order_by("pk")[:_BATCH]):
            for row in batch:
                row.edits = [dict(zip(_EDIT_FIELDS, edit, strict=True)) for edit in row.edits]
                if name == "Card":
                    row.edits = [[edit] for edit in row.edits]  # Each with its list of contexts.
                row.save(update_fields=["edits"])
            last = batch[-1].pk


def _key(row: Any, renamed_to: str) -> str:
    fields = [row.path, row.content, row.deleted, row.times_replaced, renamed_to]
    return hashlib.sha256(json.dumps(fields).encode()).hexdigest()


def add_new_paths(apps: Any, _editor: Any) -> None:
    changes, decisions, landings = (
        apps.get_model("fixtures_app", name).objects for name in ("Change", "Decision", "Landing")
    )
    from_changes = dict(changes.exclude(old_subject="").values_list("old_subject", "path"))
    # A pruned rename has no change any more. Its other half was compared with the old content.
    compared_with: dict[str, set[str]] = defaultdict(set)
    for content, path in decisions.exclude(compared_with="").values_list("compared_with", "path"):
        compared_with[content].add(path)
    for row in [*decisions.filter(deleted=True), *landings.filter(deleted=True)]:
        # The queries are lazy, and so are made only if the likelier paths do not fit.
        paths: Iterable[str] = chain(
            ["", from_changes.get(row.subject, "")],
            compared_with[row.content],
            decisions.values_list("path", flat=True).distinct(),
            landings.values_list("path", flat=True).distinct(),
        )
        row.renamed_to = next((path for path in paths if _key(row, path) == row.subject), "")
        if row.renamed_to:
            row.save(update_fields=["renamed_to"])


class Migration(migrations.Migration):
    dependencies = [("fixtures_app", "0004_comparison_versions")]
    operations = [migrations.RunPython(name_edit_fields), migrations.RunPython(add_new_paths)]
