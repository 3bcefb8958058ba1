"""A project's settings."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from fixtures_app.models import AuditEvent, Role
from fixtures_app.review.consequences import apply_owners
from fixtures_app.views.access import READ, WRITE, ProjectRequest, member
from fixtures_app.views.forms import ProjectForm


@member(Role.ADMIN, (*READ, *WRITE))
def general(request: ProjectRequest) -> HttpResponse:
    form = ProjectForm(request.POST or None, instance=request.project)
    if form.is_valid():
        form.instance.save(update_fields=form.changed_data)
        for name in form.changed_data:
            detail = f"{form[name].label}: {form.initial[name]!r} → {form.cleaned_data[name]!r}"
            AuditEvent.log(request.project, request.user, "setting", detail)
        if "urgent_needs_two" in form.changed_data:
            with request.project.locked():
                apply_owners(request.project)
        messages.success(request, "Saved.")
        return redirect("settings", request.project.slug)
    return render(request, "settings/general.html", {"form": form})
