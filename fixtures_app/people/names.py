import re

from allauth.socialaccount.models import SocialAccount
from django.db.models import Q

from fixtures_app.models import Project, User

_MENTION = re.compile(r"(?<![\w@/])@([\w.+@-]*\w)")
_FORGE_LOGIN = re.compile(r"[A-Za-z0-9][\w.-]{0,99}", re.ASCII)


def mentioned_in(text: str, project: Project) -> list[User]:
    """The members whom it names with @, by their name here or in CI."""
    wanted = {name.casefold() for name in _MENTION.findall(text)}
    if not wanted:
        return []
    in_ci = dict(project.memberships.values_list("user", "ci_name"))
    members = User.objects.filter(Q(pk__in=in_ci) | Q(is_superuser=True), is_active=True)
    return [
        user
        for user in members.order_by("username")
        if wanted & {user.username.casefold(), in_ci.get(user.pk, "").casefold()}
    ]


def forge_login(user: User, project: Project, forge: str) -> str:
    """Empty if it is not known. Their name here could be a stranger's there."""
    profiles = SocialAccount.objects.filter(user=user, provider=forge)
    names = [
        *(each.extra_data.get("login") or each.extra_data.get("username") for each in profiles),
        *user.memberships.filter(project=project).values_list("ci_name", flat=True),
    ]
    return next((name for name in names if name and _FORGE_LOGIN.fullmatch(name)), "")
