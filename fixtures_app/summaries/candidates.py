"""The approved candidates that `promptreview pull` chooses from."""

from typing import Any

from django.db.models import BigIntegerField, Case, Exists, OuterRef, Q, Subquery, When
from django.db.models.functions import Coalesce

from fixtures_app.models import Decision, Entry, Event, Project, Review
from fixtures_app.rule.acceptance import State
from fixtures_app.summaries.drift import CurrentDrift


def approved(project: Project, branch: str, commit: str, site: str) -> list[dict[str, Any]]:
    here = project.runs.filter(Q(branch=branch) | Q(commit=commit) | Q(head_commit=commit))
    here = here.exclude(event=Event.SCHEDULE)
    entries = Entry.objects.filter(change=OuterRef("pk"))
    proposed_here = Q(Exists(entries.filter(change_set__in=here.values("own"))))
    still_proposed = Q(
        Exists(entries.filter(change_set__in=here.filter(superseded=False).values("own")))
    )
    # A new file replaces nothing, so it would fit any branch. Offer it only where it was proposed.
    is_edit = ~Q(replaces="") & ~Q(new_content="") & Q(old_path="")
    # What has landed may have been reverted since, so it is offered only to a run that asks for it.
    proposed = (Q(final=False, drift=False) & (is_edit | proposed_here)) | still_proposed
    wanted = proposed | Q(pk__in=CurrentDrift(project).items.values("pk"))
    approvals = Decision.objects.standing().filter(
        subject=OuterRef("subject"), project=project, review__action=Review.Action.APPROVE
    )
    # One whose edits were all approved in other versions comes first where it is proposed now.
    carried = Case(When(still_proposed, then=2**62), default=0, output_field=BigIntegerField())
    changes = (
        project.changes.filter(wanted, candidate=True, state=State.APPROVED, unavailable=False)
        .annotate(
            approval=Coalesce(
                Subquery(approvals.order_by("-pk").values("pk")[:1]),
                carried,
                output_field=BigIntegerField(),
            ),
            replaces_git_oid=Subquery(
                project.blobs.filter(sha256=OuterRef("replaces")).values("git_oid")
            ),
        )
        .only("project", "path", "old_path", "new_content", "replaces")
        .order_by("-approval")
    )
    return [
        {
            "path": change.path,
            "old_path": change.old_path or None,
            "sha256": change.new_content or None,
            "replaces": change.replaces or None,
            "replaces_git_oid": change.replaces_git_oid,
            "url": site + change.get_absolute_url(),
        }
        for change in changes
    ]
