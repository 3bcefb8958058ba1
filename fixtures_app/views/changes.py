import mimetypes

from django.db.models import F, Q
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.http import content_disposition_header

from fixtures_app.content import store
from fixtures_app.content.comparisons import Sides
from fixtures_app.models import Change, Comment, Decision, Entry, Review, Run
from fixtures_app.review import standing
from fixtures_app.rule import keys
from fixtures_app.rule.acceptance import State
from fixtures_app.summaries.landings import Unapproved
from fixtures_app.summaries.owners import waiting_for
from fixtures_app.views.access import ProjectRequest, member
from fixtures_app.views.diffs import preferences, render_diff
from fixtures_app.views.paging import nothing_new
from fixtures_app.views.runs import get_run, is_kept_from_approving, replaced
from promptreview import formats
from promptreview.compare.fixtures import sections_alone
from promptreview.reporting.describe import describe_edit

_NEIGHBOURS = 12
_MOST_PICKS = 100


def get_entry(run: Run, change_id: int) -> Entry:
    entries = Entry.objects.select_related("change", "change_set").defer("change__lanes")
    found = entries.filter(change=change_id, change_set__in=run.set_ids).first()
    if found is None:
        raise Http404
    return found


@member()
def change(request: ProjectRequest, run_id: int, change_id: int) -> HttpResponse:
    project, run = request.project, get_run(request, run_id)
    try:
        entry = get_entry(run, change_id)
    except Http404:
        # A newer attempt of the run no longer has it.
        get_object_or_404(project.changes, pk=change_id)
        return replaced(request, run)
    shown = entry.change
    talk = Comment.objects.filter(
        Q(subject=shown.subject)
        | Q(thread=keys.comment_thread(branch=run.branch, path=shown.path)),
        project=project,
    )
    comments = list(talk.select_related("user").order_by("pk"))
    version = f"{run.version}-{len(comments)}"
    if unchanged := nothing_new(request, version):
        return unchanged
    verdicts = standing.judge(project, [shown])[shown.key]
    reviews = Review.objects.select_related("user").defer("rejected", "overrules").order_by("pk")
    earlier = _approved_earlier(shown, request.user.pk)
    sides = Sides.of(shown)
    if earlier and request.GET.get("since"):
        sides = sides._replace(old_content=earlier.content, old_path="")
    window = range(max(entry.position - _NEIGHBOURS, 0), entry.position + _NEIGHBOURS + 1)
    nearby = entry.change_set.entries.filter(position__gte=window.start, position__lt=window.stop)
    neighbours = list(
        nearby.order_by("position").values(
            "position",
            "change",
            path=F("change__path"),
            asked=F("change__asked"),
            state=F("change__state"),
            severity=F("change__severity"),
        )
    )
    by_position = {each["position"]: each["change"] for each in neighbours}
    context = {
        "run": run,
        "change": shown,
        "is_own": is_kept_from_approving(request, run),
        "waiting_for": [
            said for said, _ in waiting_for(it for each in verdicts for it in each.waits)
        ],
        "entry": entry,
        "brought_by": Unapproved.of(run).brought_by(shown),
        "inherited": entry.change_set_id == run.inherited_id,
        "version": version,
        **_newer_push(run, shown),
        "reviews": reviews.filter(pk__in={pk for each in verdicts for pk in each.reviews}),
        "earlier_rejections": reviews.filter(
            pk__in={pk for each in verdicts for pk in each.earlier}, action=Review.Action.REJECT
        ),
        "edit_lines": [describe_edit(edit) for edit in shown.edit_list[:_MOST_PICKS]],
        "earlier": earlier,
        "comments": comments,
        "neighbours": neighbours,
        "previous": by_position.get(entry.position - 1),
        "next": by_position.get(entry.position + 1),
        "preferences": preferences(request),
    }
    return render_diff(request, "change.html", sides, context)


def _newer_push(run: Run, shown: Change) -> dict[str, object]:
    newer = run.replacement()
    if newer is None:
        return {}
    same_path = Change.objects.filter(sets__in=newer.set_ids, path=shown.path).only("subject")
    return {"newer": newer, "newer_change": same_path.order_by("candidate").last()}


def _approved_earlier(shown: Change, user_id: int) -> Decision | None:
    """Of another version of this change that is wholly approved. This person's comes first."""
    if not shown.new_content:
        return None
    others = Change.objects.filter(
        path_hash=shown.path_hash, old_content=shown.old_content, old_path=shown.old_path
    ).exclude(new_content__in=(shown.new_content, shown.old_content, ""))
    approvals = Decision.objects.standing().filter(
        subject__in=others.filter(project=shown.project_id, state=State.APPROVED).values("subject"),
        project=shown.project_id,
        review__action=Review.Action.APPROVE,
    )
    found = approvals.select_related("review__user")
    return max(found, key=lambda each: (each.review.user_id == user_id, each.pk), default=None)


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


@member()
def attachment(request: ProjectRequest, content: str, file_hash: str) -> HttpResponse:
    """Only bytes that are one of four kinds of image are served as such. None can be a page."""
    document = formats.read(store.get(request.project, content) or b"")
    blocks = (block for each in sections_alone(document, added=True) for block in each.blocks)
    files = (block.new_attachment for block in blocks if block.new_attachment)
    file = next((each for each in files if each.sha256 == file_hash), None)
    if file is None:
        raise Http404
    name = file_hash[:12] + (mimetypes.guess_extension(file.image_type or file.declared_type) or "")
    headers = {
        "Content-Disposition": content_disposition_header(not file.image_type, name),
        "Content-Security-Policy": "default-src 'none'; sandbox",
    }
    content_type = file.image_type or "application/octet-stream"
    return HttpResponse(file.data, content_type=content_type, headers=headers)
