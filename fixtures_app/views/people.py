"""Invitations, members and tokens."""

from datetime import timedelta

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_http_methods

from fixtures_app.api.routes import site_url
from fixtures_app.forms import InvitationForm, MembershipForm, TokenForm
from fixtures_app.models import AuditEvent, Role, Token, User
from fixtures_app.models.people import digest_of
from fixtures_app.people import invitations
from fixtures_app.views.access import READ, WRITE, ProjectRequest, member
from fixtures_app.views.errors import problem


@require_http_methods([*READ, *WRITE])
def join(request: HttpRequest, secret: str) -> HttpResponse:
    invitation = invitations.find(digest_of(secret))
    if invitation is None:
        return problem(request, "This link has been used or has expired. Ask for a new one.", 404)
    if not isinstance(request.user, User):
        request.session[invitations.SESSION_KEY] = invitation.digest
        return redirect("account_signup")
    if request.method == "POST":
        invitations.redeem(invitation, request.user)
        return redirect(invitation.project or "projects")
    return render(request, "join.html", {"invitation": invitation})


@member(Role.ADMIN, (*READ, *WRITE))
def members(request: ProjectRequest) -> HttpResponse:
    project, link = request.project, ""
    form = InvitationForm(request.POST or None)
    if form.is_valid():
        role, note = Role(form.cleaned_data["role"]), form.cleaned_data["note"]
        link = site_url(request) + invitations.invite(project, role, note)
        AuditEvent.log(
            project, request.user, "member", f"invited {note or 'someone'} as {role.label.lower()}"
        )
        form = InvitationForm()
    context = {
        "form": form,
        "link": link,
        "roles": Role.choices,
        "memberships": project.memberships.select_related("user").order_by("user__username"),
        "administrators": User.objects.filter(is_superuser=True, is_active=True),
        "invitations": project.invitations.filter(expires_at__gt=timezone.now()),
    }
    return render(request, "settings/members.html", context)


@member(Role.ADMIN, WRITE)
def edit_member(request: ProjectRequest, membership_id: int) -> HttpResponse:
    membership = get_object_or_404(request.project.memberships, pk=membership_id)
    form = MembershipForm(request.POST, instance=membership)
    if "remove" in request.POST:
        detail = f"removed {membership.user}"
        membership.delete()
    elif form.is_valid():
        form.save()
        detail = (
            f"{membership.user} is {membership.get_role_display().lower()}, named "
            f"{membership.ci_name or 'nothing else'} in CI"
        )
    else:
        return problem(request, form.errors.as_text(), 422)
    AuditEvent.log(request.project, request.user, "member", detail)
    messages.success(request, "Saved.")
    still_admin = request.user.role_in(request.project) == Role.ADMIN
    return redirect("members", request.project.slug) if still_admin else redirect("projects")


@member(Role.ADMIN, WRITE)
def revoke_invitation(request: ProjectRequest, invitation_id: int) -> HttpResponse:
    invitation = get_object_or_404(request.project.invitations, pk=invitation_id)
    AuditEvent.log(
        request.project, request.user, "member", f"revoked the invitation of {invitation}"
    )
    invitation.delete()
    return redirect("members", request.project.slug)


@member(Role.VIEWER, (*READ, *WRITE))
def tokens(request: ProjectRequest) -> HttpResponse:
    project, secret = request.project, ""
    form = TokenForm(request.POST or None, may_upload=request.is_admin)
    if form.is_valid():
        name, kind, days = (form.cleaned_data[key] for key in ("name", "kind", "days"))
        expiry = timezone.now() + timedelta(days=days) if days else None
        secret = Token.issue(project, name, request.user if kind == "personal" else None, expiry)
        AuditEvent.log(project, request.user, "token", f"created the {kind} token {name}")
        form = TokenForm(may_upload=request.is_admin)
    listed = project.tokens.filter(revoked_at=None).select_related("owner").order_by("-pk")
    context = {
        "form": form,
        "secret": secret,
        "site": site_url(request),
        "tokens": listed if request.is_admin else listed.filter(owner=request.user),
    }
    return render(request, "settings/tokens.html", context)


@member(Role.VIEWER, WRITE)
def revoke_token(request: ProjectRequest, token_id: int) -> HttpResponse:
    own = (
        request.project.tokens.all()
        if request.is_admin
        else request.project.tokens.filter(owner=request.user)
    )
    token = get_object_or_404(own, pk=token_id)
    token.revoked_at = timezone.now()
    token.save(update_fields=["revoked_at"])
    AuditEvent.log(request.project, request.user, "token", f"revoked the token {token}")
    messages.success(request, f"Revoked {token}.")
    return redirect("tokens", request.project.slug)
