"""A stored decision becomes one on exactly the contents that it was made on.

The hashes are those of `rule/keys.py`, written out so that this migration never changes.
"""

import hashlib
import json
from collections import defaultdict
from typing import Any

from django.db import migrations

from fixtures_app.models.fields import batches


def fingerprint(*values: object) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()


def pair_key(subject: str, old_path: str, old_content: str) -> str:
    return fingerprint("pair", subject, old_path, old_content)[:32]


def words_key(pair: str, edit: dict[str, Any]) -> str:
    texts = edit.get("removed", ""), edit.get("added", "")
    return fingerprint("words", pair, edit["kind"], *(texts if any(texts) else [edit["key"]]))[:32]


def path_hash(path: str) -> str:
    return hashlib.sha256(path.encode()).hexdigest()


def index_paths(apps: Any, editor: Any) -> None:
    rows = apps.get_model("fixtures_app", "Change").objects.values_list("pk", "path")
    with editor.connection.cursor() as cursor:
        cursor.executemany(
            "UPDATE fixtures_app_change SET path_hash = %s WHERE id = %s",
            [(path_hash(path), pk) for pk, path in rows],
        )


def make_reviews(apps: Any, editor: Any) -> None:
    for project in apps.get_model("fixtures_app", "Project").objects.all():
        # A gate that passed stays so, also where the approval was made beside another left pane.
        passed = defaultdict(set)
        approved = project.changes.filter(state="approved")
        for subject, *old in approved.values_list("subject", "old_path", "old_content"):
            passed[subject].add(pair_key(subject, *old))
        clicks = defaultdict(list)
        for each in project.decisions.order_by("pk"):
            clicks[each.batch, each.user_id, each.action, each.via, each.reason].append(each)
        updates = []
        for (batch, user_id, action, via, reason), decisions in clicks.items():
            paths = list(dict.fromkeys(each.renamed_to or each.path for each in decisions))
            said = {"batch": batch, "user_id": user_id, "action": action, "via": via}
            review = project.reviews.create(
                **said,
                reason=reason,
                created_at=decisions[0].created_at,
                fixtures=len(paths),
                paths=paths[:3],
            )
            old_paths = {each.renamed_to: each.path for each in decisions}
            for each in decisions:
                old_path, keys = old_paths.get(each.path, ""), set()
                if action == "approve" and not each.renamed_to:
                    own = pair_key(each.subject, old_path, each.compared_with)
                    keys = {own, *passed[each.subject]}
                edits = json.dumps(dict.fromkeys(sorted(keys), ""))
                updates.append((review.pk, old_path, edits, each.pk))
        with editor.connection.cursor() as cursor:
            cursor.executemany(
                "UPDATE fixtures_app_decision SET review_id = %s, old_path = %s, edits = %s "
                "WHERE id = %s",
                updates,
            )


def keep_approved_cards(apps: Any, _: Any) -> None:
    """Where a fixture still had other edits, the approval was only on the card."""
    model = apps.get_model("fixtures_app", "Decision")
    cards = apps.get_model("fixtures_app", "Card").objects.exclude(approved_by=None)
    for card in cards.select_related("change_set__project").order_by("pk").iterator():
        project = card.change_set.project
        waiting = list(card.changes.exclude(state="approved").filter(unavailable=False))
        if not waiting:
            continue
        said = {"batch": card.batch, "user_id": card.approved_by_id, "action": "approve"}
        review = project.reviews.filter(**said).first() or project.reviews.create(
            **said,
            via="group",
            reason=card.note,
            fixtures=len(waiting),
            paths=[each.path for each in waiting[:3]],
        )
        shown = {_shown(edit) for variants in card.edits for edit in variants}
        rows = (_decision_on(change, shown) for change in waiting)
        for batch in batches(rows, 200):
            model.objects.bulk_create(
                model(**row, **said, project=project, review=review, created_at=review.created_at)
                for row in batch
            )


def _shown(edit: dict[str, Any]) -> tuple[str, ...]:
    """With the rest of its own line. 0.1 also kept some of the lines around it."""
    key, before, removed, added, after = (
        edit.get(name, "") for name in ("key", "before", "removed", "added", "after")
    )
    return key, before.rpartition("\n")[2], removed, added, after.partition("\n")[0]


def _decision_on(change: Any, shown: set[tuple[str, ...]]) -> dict[str, Any]:
    pair = pair_key(change.subject, change.old_path, change.old_content)
    keys: dict[bool, set[str]] = {True: set(), False: set()}
    for edit in change.edits:
        keys[_shown(edit) in shown].add(words_key(pair, edit))
    return {
        "subject": change.subject,
        "path": change.path,
        "path_hash": path_hash(change.path),
        "content": change.new_content or change.old_content,
        "deleted": not change.new_content,
        "times_replaced": change.times_replaced,
        "compared_with": change.old_content,
        "old_path": change.old_path,
        # The same words in another sentence may be on a card that nobody approved.
        "edits": dict.fromkeys([pair, *sorted(keys[True] - keys[False])], ""),
        "others": ["not known"],
    }


def have_cards_made_again(apps: Any, _: Any) -> None:
    for name in ("Project", "ChangeSet", "Change"):
        apps.get_model("fixtures_app", name).objects.update(comparison_version="")


class Migration(migrations.Migration):
    dependencies = [("fixtures_app", "0013_reviews")]

    operations = [
        migrations.RunPython(step)
        for step in (index_paths, make_reviews, keep_approved_cards, have_cards_made_again)
    ]
