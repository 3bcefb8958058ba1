from django.db.models import Q
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.http import content_disposition_header

from fixtures_app import outcome, store
from fixtures_app.comparisons import Sides
from fixtures_app.models import Change, Comment, Decision, Entry, Run
from fixtures_app.views.access import ProjectRequest, member
from fixtures_app.views.diffs import preferences, render_diff
from fixtures_app.views.paging import nothing_new
from fixtures_app.views.runs import get_run
from promptreview.hashing import fingerprint

_NEIGHBOURS = 12


def get_entry(run: Run, change_id: int) -> Entry:
    entries = Entry.objects.select_related("change", "change_set").defer(
        "change__edits", "change__lanes"
    )
    found = next(
        (each for each in entries.filter(change=change_id, change_set__in=run.set_ids)), None
    )
    if found is None:
        raise Http404
    return found


def thread_of(run: Run, change: Change) -> str:
    return fingerprint(run.branch, change.path)


@member()
def change(request: ProjectRequest, run_id: int, change_id: int) -> HttpResponse:
    project, run = request.project, get_run(request, run_id)
    try:
        entry = get_entry(run, change_id)
    except Http404:
        # A newer attempt of the run no longer has it.
        get_object_or_404(project.changes, pk=change_id)
        return HttpResponse(status=204) if request.htmx else redirect(run)
    shown = entry.change
    talk = Comment.objects.filter(
        Q(subject=shown.subject) | Q(thread=thread_of(run, shown)), project=project
    )
    comments = list(talk.select_related("user").order_by("pk"))
    version = f"{run.version}-{len(comments)}"
    if unchanged := nothing_new(request, version):
        return unchanged
    at_path = Decision.objects.filter(
        path_hash=store.path_hash(shown.path), project=project
    ).standing()
    standing = list(
        at_path.filter(Q(subject=shown.subject) | Q(compared_with=shown.before))
        .select_related("user")
        .order_by("pk")
    )
    decisions = [each for each in standing if each.subject == shown.subject]
    earlier = _approved_earlier(standing, shown, request.user.pk)
    sides = Sides.of(shown)
    if earlier and request.GET.get("since"):
        sides = sides._replace(before=earlier.content, old_path="")
    window = range(max(entry.position - _NEIGHBOURS, 0), entry.position + _NEIGHBOURS + 1)
    nearby = entry.change_set.entries.filter(position__gte=window.start, position__lt=window.stop)
    neighbours = list(
        nearby.order_by("position").values(
            "position", "change", "change__path", "change__state", "change__severity"
        )
    )
    by_position = {each["position"]: each["change"] for each in neighbours}
    context = {
        "run": run,
        "change": shown,
        "entry": entry,
        "note": outcome.note_on(run, entry, []),
        "inherited": entry.change_set_id == run.inherited_id,
        "version": version,
        "decisions": decisions,
        "earlier": earlier,
        "comments": comments,
        "neighbours": neighbours,
        "previous": by_position.get(entry.position - 1),
        "next": by_position.get(entry.position + 1),
        "preferences": preferences(request),
    }
    return render_diff(request, "change.html", sides, context)


def _approved_earlier(standing: list[Decision], shown: Change, user_id: int) -> Decision | None:
    """Another version of this same change that was approved: by this person, if there is one."""
    approvals = [
        each
        for each in standing
        if each.action == Decision.Action.APPROVE
        and not each.deleted
        and each.content not in (shown.before, shown.after)
    ]
    return (
        max(approvals, key=lambda each: (each.user_id == user_id, each.pk), default=None)
        if shown.after
        else None
    )


@member()
def item(request: ProjectRequest, change_id: int) -> HttpResponse:
    """A change's lasting address: where it landed, or else the newest run that has it."""
    runs = request.project.runs.filter(own__changes=change_id)
    run = runs.filter(landed=True).order_by("pk").first() or runs.order_by("-updated_at").first()
    if run is None:
        # Its runs were pruned. The decision and the diff are in the fixture's history.
        path = get_object_or_404(request.project.changes, pk=change_id).path
        return redirect(reverse("fixture", args=[request.project.slug], query={"path": path}))
    return redirect("change", request.project.slug, run.pk, change_id)


@member()
def download(request: ProjectRequest, content: str) -> HttpResponse:
    data = store.get(request.project, content)
    if data is None:
        raise Http404
    name = (
        "".join(filter(str.isprintable, request.GET.get("name", ""))).rpartition("/")[2] or content
    )
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return HttpResponse(data, content_type="application/octet-stream", headers=headers)
