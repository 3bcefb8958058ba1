"""A project's integrations, and what became of their deliveries."""

from django.contrib import messages
from django.db.models import Exists, OuterRef
from django.db.models.functions import Greatest
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone

from fixtures_app.api.routes import site_url
from fixtures_app.integrations import connecting, delivering, outbox
from fixtures_app.integrations.forges import FORGES
from fixtures_app.integrations.kinds import title_of
from fixtures_app.models import AuditEvent, Delivery, Role
from fixtures_app.views.access import READ, WRITE, ProjectRequest, member
from fixtures_app.views.forms import IntegrationForm


@member(Role.ADMIN, (*READ, *WRITE))
def integrations(request: ProjectRequest) -> HttpResponse:
    project = request.project
    form = IntegrationForm(request.POST or None)
    if form.is_valid():
        try:
            return _add(request, form)
        except connecting.ConnectingError as error:
            form.add_error(None, str(error))
    deliveries = Delivery.objects.filter(integration__project=project).select_related("integration")
    failures = deliveries.exclude(error="")
    listed = project.integrations.annotate(
        has_failures=Exists(failures.filter(integration=OuterRef("pk")))
    )
    next_at = Greatest("due_at", delivering.PAUSED_UNTIL)
    context = {
        "form": form,
        "forges": FORGES,
        "now": timezone.now(),
        "integrations": [(each, connecting.address_of(each)) for each in listed.order_by("pk")],
        "failures": failures.annotate(next_at=next_at).order_by("-pk")[:100],
        "recent": deliveries.filter(error="").exclude(sent_at=None).order_by("-sent_at")[:10],
        "queued": deliveries.filter(error="").exclude(due_at=None).count(),
    }
    return render(request, "settings/integrations.html", context)


def _add(request: ProjectRequest, form: IntegrationForm) -> HttpResponse:
    project = request.project
    missing = form.try_out(project)
    with project.locked():
        added = form.save(project, site_url(request))
        AuditEvent.log(project, request.user, "integration", f"added {title_of(added)}")
        outbox.enqueue(project, project.runs.current())
    if missing:
        lacking = f"For comments and drift issues, its token still needs: {'; '.join(missing)}."
        messages.warning(request, f"Added {title_of(added)}, which gets statuses. {lacking}")
    else:
        messages.success(request, f"Added {title_of(added)}.")
    return redirect("integrations", project.slug)


@member(Role.ADMIN, (*READ, *WRITE))
def edit_integration(request: ProjectRequest, integration_id: int) -> HttpResponse:
    integration = get_object_or_404(request.project.integrations, pk=integration_id)
    if request.method in READ:
        context = {"integration": integration, "forges": FORGES}
        return render(request, "settings/remove_integration.html", context)
    if "remove" in request.POST:
        AuditEvent.log(
            request.project, request.user, "integration", f"removed {title_of(integration)}"
        )
        messages.success(request, f"Removed {title_of(integration)}.")
        integration.delete()
    else:
        outbox.retry(integration)
        messages.success(request, "The failed deliveries will be tried again now.")
    return redirect("integrations", request.project.slug)
