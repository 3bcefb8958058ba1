"""A project's settings, its integrations, and erasing content."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone

from fixtures_app.api.routes import site_url
from fixtures_app.forms import EraseForm, IntegrationForm, ProjectForm
from fixtures_app.integrations import outbox
from fixtures_app.models import AuditEvent, Delivery, Role
from fixtures_app.operations.erasing import erase as erase_content
from fixtures_app.views.access import READ, WRITE, ProjectRequest, member


@member(Role.ADMIN, (*READ, *WRITE))
def general(request: ProjectRequest) -> HttpResponse:
    form = ProjectForm(request.POST or None, instance=request.project)
    if form.is_valid():
        # Only these columns: an upload may be moving the project's head right now.
        form.instance.save(update_fields=list(form.fields))
        for name in form.changed_data:
            detail = f"{form[name].label}: {form.initial[name]!r} → {form.cleaned_data[name]!r}"
            AuditEvent.log(request.project, request.user, "setting", detail)
        messages.success(request, "Saved.")
        return redirect("settings", request.project.slug)
    return render(request, "settings/general.html", {"form": form})


@member(Role.ADMIN, (*READ, *WRITE))
def integrations(request: ProjectRequest) -> HttpResponse:
    project = request.project
    form = IntegrationForm(request.POST or None)
    if form.is_valid():
        with project.locked():
            added = form.save(project, site_url(request))
            AuditEvent.log(project, request.user, "integration", f"added {added}")
            outbox.enqueue(project, project.runs.current())
        messages.success(request, f"Added {added}.")
        return redirect("integrations", project.slug)
    deliveries = Delivery.objects.filter(integration__project=project).select_related("integration")
    context = {
        "form": form,
        "integrations": project.integrations.order_by("pk"),
        "failures": deliveries.exclude(error="").order_by("-pk")[:100],
        "recent": deliveries.filter(error="").exclude(sent_at=None).order_by("-sent_at")[:10],
        "queued": deliveries.filter(error="").exclude(due_at=None).count(),
    }
    return render(request, "settings/integrations.html", context)


@member(Role.ADMIN, WRITE)
def edit_integration(request: ProjectRequest, integration_id: int) -> HttpResponse:
    integration = get_object_or_404(request.project.integrations, pk=integration_id)
    if "remove" in request.POST:
        AuditEvent.log(request.project, request.user, "integration", f"removed {integration}")
        integration.delete()
    else:
        integration.deliveries.exclude(error="").update(due_at=timezone.now(), attempts=1)
        messages.success(request, "The failed deliveries will be tried again now.")
    return redirect("integrations", request.project.slug)


@member(Role.ADMIN, (*READ, *WRITE))
def erase(request: ProjectRequest, content: str) -> HttpResponse:
    blob = get_object_or_404(request.project.blobs.defer("packed"), sha256=content)
    paths = sorted(
        set(request.project.changes.filter(after=content).values_list("path", flat=True))
    )
    form = EraseForm(request.POST or None)
    if paths and not blob.erased and form.is_valid():
        erase_content(request.project, request.user, content, form.cleaned_data["reason"])
        messages.success(
            request, "Erased. Revoke the secret too: it is still in git and in older backups."
        )
        return redirect("audit", request.project.slug)
    return render(request, "settings/erase.html", {"form": form, "blob": blob, "paths": paths})
