"""Invitations, members and tokens."""

from datetime import timedelta

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_http_methods

from fixtures_app.api.routes import site_url
from fixtures_app.models import Invitation, Project, Role, Token, User
from fixtures_app.models.people import digest_of
from fixtures_app.people import invitations, memberships
from fixtures_app.people.once import Made, log_once
from fixtures_app.people.owners import rules_of
from fixtures_app.review.consequences import apply_owners
from fixtures_app.views.access import READ, WRITE, ProjectRequest, member
from fixtures_app.views.errors import problem
from fixtures_app.views.forms import InvitationForm, MembershipForm, TokenForm
from promptreview.wording import count


@require_http_methods([*READ, *WRITE])
def join(request: HttpRequest, secret: str) -> HttpResponse:
    invitation = invitations.find(digest_of(secret))
    if invitation is None:
        return problem(request, "This link has been used or has expired. Ask for a new one.", 404)
    if not isinstance(request.user, User):
        request.session[invitations.SESSION_KEY] = invitation.digest
        return redirect("account_signup")
    if request.method == "POST":
        _redeem(invitation, request.user)
        return redirect(invitation.project or "projects")
    return render(request, "join.html", {"invitation": invitation})


def redeem_on_signup(request: HttpRequest, user: User, **_: object) -> None:
    if invitation := invitations.pending(request):
        _redeem(invitation, user)


def _redeem(invitation: Invitation, user: User) -> None:
    invitations.redeem(invitation, user)
    if invitation.project:
        _after_members_changed(invitation.project)


@member(Role.ADMIN, (*READ, *WRITE))
def members(request: ProjectRequest) -> HttpResponse:
    project, link = request.project, ""
    form = InvitationForm(request.POST or None)
    if form.is_valid():
        role, note = Role(form.cleaned_data["role"]), form.cleaned_data["note"]
        detail = f"invited {note or 'someone'} as {role.label.lower()}"
        with transaction.atomic():
            made = log_once(project, request.user, "member", detail, form.cleaned_data["form_key"])
            if made.is_new:
                invitations.invite(project, role, note, request.user, made.secret)
        _say_if_repeated(request, made, "invitation")
        link = made.secret and site_url(request) + reverse("join", args=[made.secret])
        form = InvitationForm()
    context = {
        "form": form,
        "link": link,
        "roles": Role.choices,
        "memberships": project.memberships.select_related("user").order_by("user__username"),
        "administrators": User.objects.filter(is_superuser=True, is_active=True),
        "invitations": project.invitations.filter(expires_at__gt=timezone.now()).select_related(
            "created_by"
        ),
    }
    return render(request, "settings/members.html", context)


def _after_members_changed(project: Project) -> None:
    if rules_of(project):
        with project.locked():
            apply_owners(project)


def _say_if_repeated(request: ProjectRequest, made: Made, what: str) -> None:
    lost = "" if made.secret else " If you have no copy, revoke it and create another."
    if not made.is_new:
        messages.info(request, f"That {what} was created already.{lost}")


@member(Role.ADMIN, (*READ, *WRITE))
def edit_member(request: ProjectRequest, membership_id: int) -> HttpResponse:
    membership = get_object_or_404(request.project.memberships, pk=membership_id)
    if request.method in READ:
        context = {
            "membership": membership,
            "invitations": memberships.open_invitations(membership).count(),
            "personal_tokens": memberships.personal_tokens(membership).count(),
            "upload_tokens": memberships.upload_tokens(membership),
        }
        return render(request, "settings/remove_member.html", context)
    form = MembershipForm(request.POST, instance=membership)
    if "remove" in request.POST:
        memberships.remove(membership, request.user, request.POST.getlist("revoke"))
        left = memberships.upload_tokens(membership).filter(created_by=membership.user)
        names = ", ".join(token.name for token in left)
        more = names and f" Upload tokens that they made still work: {names}."
        messages.success(request, f"Removed {membership.user}.{more}")
    elif form.is_valid():
        ended = memberships.save(membership, form.changed_data, request.user)
        more = f" Revoked their {count(ended, 'open invitation')}." if ended else ""
        messages.success(request, f"Saved.{more}")
    else:
        return problem(request, form.errors.as_text(), 422)
    _after_members_changed(request.project)
    still_admin = request.user.role_in(request.project) == Role.ADMIN
    return redirect("members", request.project.slug) if still_admin else redirect("projects")


@member(Role.ADMIN, (*READ, *WRITE))
def revoke_invitation(request: ProjectRequest, invitation_id: int) -> HttpResponse:
    invitation = get_object_or_404(request.project.invitations, pk=invitation_id)
    if request.method in READ:
        return render(request, "settings/revoke_invitation.html", {"invitation": invitation})
    memberships.revoke_invitations([invitation], request.user)
    messages.success(request, "Revoked the invitation.")
    return redirect("members", request.project.slug)


@member(Role.VIEWER, (*READ, *WRITE))
def tokens(request: ProjectRequest) -> HttpResponse:
    project, secret = request.project, ""
    form = TokenForm(request.POST or None, may_upload=request.is_admin)
    if form.is_valid():
        name, kind, days = (form.cleaned_data[key] for key in ("name", "kind", "days"))
        expiry = timezone.now() + timedelta(days=days) if days else None
        owner = request.user if kind == "personal" else None
        detail = f"created the {kind} token {name}"
        with transaction.atomic():
            made = log_once(project, request.user, "token", detail, form.cleaned_data["form_key"])
            if made.is_new:
                Token.issue(project, name, owner, expiry, request.user, made.secret)
        _say_if_repeated(request, made, "token")
        secret = made.secret and Token.written(made.secret, owner)
        form = TokenForm(may_upload=request.is_admin)
    listed = (
        project.tokens.filter(revoked_at=None).select_related("owner", "created_by").order_by("-pk")
    )
    context = {
        "form": form,
        "secret": secret,
        "site": site_url(request),
        "admins": memberships.admins_of(project),
        "tokens": listed if request.is_admin else listed.filter(owner=request.user),
    }
    return render(request, "settings/tokens.html", context)


@member(Role.VIEWER, (*READ, *WRITE))
def revoke_token(request: ProjectRequest, token_id: int) -> HttpResponse:
    own = (
        request.project.tokens.all()
        if request.is_admin
        else request.project.tokens.filter(owner=request.user)
    )
    token = get_object_or_404(own, pk=token_id)
    if request.method in READ:
        return render(request, "settings/revoke_token.html", {"token": token})
    if not token.revoked_at:
        memberships.revoke_tokens([token], request.user)
    messages.success(request, f"Revoked {token}.")
    return redirect("tokens", request.project.slug)
