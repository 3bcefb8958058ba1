"""Commenting on a card or a fixture, and telling those who should hear of it."""

from django.db.models import F

from fixtures_app.integrations import outbox
from fixtures_app.models import Card, Change, ChangeSet, Comment, CommentedEdit, Run, User
from fixtures_app.people.names import mentioned_in
from fixtures_app.rule import keys
from fixtures_app.rule.edits import UNSHOWN

# A template's edit may have a key of its own in each of thousands of fixtures.
_MOST_KEYS = 200


def comment_on_card(run: Run, user: User, card: Card, text: str) -> Comment:
    rows = card.rows.exclude(edit=UNSHOWN).values_list("key", "spot").order_by("change", "edit")
    with run.project.locked():
        comment = _save(run, user, text, path="", anchor=f"edits/{card.pk}/")
        CommentedEdit.objects.bulk_create(
            CommentedEdit(comment=comment, key=key, spot=spot)
            for key, spot in list(dict.fromkeys(rows))[:_MOST_KEYS]
        )
    return comment


def comment_on_fixture(run: Run, user: User, change: Change, text: str) -> Comment:
    anchor = f"changes/{change.pk}/#talk"
    with run.project.locked():
        return _save(run, user, text, path=change.path, anchor=anchor, subject=change.subject)


def _save(run: Run, user: User, text: str, *, path: str, anchor: str, subject: str = "") -> Comment:
    project, thread = run.project, keys.comment_thread(branch=run.branch, path=path)
    comment = project.comments.create(
        user=user, text=text, run=run, anchor=anchor, subject=subject, thread=thread
    )
    comment.unseen_by.set(each for each in mentioned_in(text, project) if each != user)
    # So that open pages show it.
    shown = filter(None, (run, run.replacement()))
    sets = ChangeSet.objects.filter(pk__in=[pk for each in shown for pk in each.set_ids])
    sets.update(revision=F("revision") + 1)
    outbox.enqueue(project, project.runs.filter(branch=run.branch, superseded=False))
    outbox.enqueue_comment(comment)
    return comment
