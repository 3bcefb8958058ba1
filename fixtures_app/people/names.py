from allauth.socialaccount.models import SocialAccount

from fixtures_app.models import Project, User


def names_of(user: User, project: Project) -> set[str]:
    """Everything that CI might call this person."""
    names = [
        user.username,
        user.email,
        *user.memberships.filter(project=project).values_list("ci_name", flat=True),
    ]
    for profile in SocialAccount.objects.filter(user=user).values_list("extra_data", flat=True):
        claims = profile.get("userinfo", profile)
        names += [claims.get(key) for key in ("login", "username", "preferred_username", "email")]
    return {str(name).casefold() for name in names if name}
