"""Who may see a page. A project that one is no member of does not exist."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_http_methods
from django_htmx.middleware import HtmxDetails

from fixtures_app.models import Project, Role, User
from fixtures_app.views.errors import problem, signed_out

View = Callable[..., Any]
READ = ("GET", "HEAD")
WRITE = ("POST",)


class SignedInRequest(HttpRequest):
    user: User
    htmx: HtmxDetails


class ProjectRequest(SignedInRequest):
    project: Project
    role: Role
    can_decide: bool
    is_admin: bool


def signed_in(view: View) -> View:
    @wraps(view)
    def checked(request: HttpRequest, **arguments: Any) -> Any:
        if request.user.is_authenticated:
            return view(request, **arguments)
        if request.method == "POST" or request.headers.get("HX-Request"):
            return signed_out(request)
        return redirect_to_login(request.get_full_path())

    return checked


def member(role: Role = Role.VIEWER, methods: tuple[str, ...] = READ) -> Callable[[View], View]:
    def decorate(view: View) -> View:
        allowed = require_http_methods(list(methods))(view)

        @signed_in
        @wraps(view)
        def checked(request: ProjectRequest, slug: str, **arguments: Any) -> Any:
            request.project = get_object_or_404(Project, slug=slug)
            own = request.user.role_in(request.project)
            if own is None:
                raise Http404
            request.role, request.can_decide, request.is_admin = (
                own,
                own >= Role.REVIEWER,
                own == Role.ADMIN,
            )
            if own < role:
                return problem(
                    request,
                    f"This needs the {role.label.lower()} role. Ask an admin of the project.",
                    403,
                )
            return allowed(request, **arguments)

        return checked

    return decorate
