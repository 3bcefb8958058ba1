"""Which people on the dashboard wrote a run's change."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from allauth.socialaccount.models import SocialAccount

from fixtures_app.models import Event, Membership, Run, User

_CLAIMS = ("login", "username", "preferred_username", "email")


@dataclass(frozen=True)
class Person:
    # Everything that CI might call them, by the project's id. None is any project.
    names: dict[int | None, set[str]]
    # By the forge that they signed in through.
    ids: dict[str, str]

    @classmethod
    def of(cls, user: User) -> "Person":
        return people([user])[0]

    def wrote(self, run: Run) -> bool:
        if run.event == Event.SCHEDULE:
            return False
        names = self.names[None] | self.names.get(run.project_id, set())
        return any(self._is(author, names) for author in authors_of(run))

    def _is(self, author: dict[str, Any], names: set[str]) -> bool:
        forge, _, number = str(author.get("id", "")).partition(":")
        if forge in self.ids:
            return self.ids[forge] == number
        return not names.isdisjoint(each.casefold() for each in author["names"])


def authors_of(run: Run) -> list[dict[str, Any]]:
    """An upload that names none is taken to be by whoever started it."""
    return list(run.authors) or [{"names": [run.actor]}] * bool(run.actor)


def people(users: Iterable[User]) -> list[Person]:
    found = {
        user.pk: Person(defaultdict(set, {None: _folded(user.username, user.email)}), {})
        for user in users
    }
    memberships = Membership.objects.filter(user__in=found)
    for user, project, name in memberships.values_list("user", "project", "ci_name"):
        found[user].names[project] |= _folded(name)
    for account in SocialAccount.objects.filter(user__in=found):
        claims, person = (
            account.extra_data.get("userinfo", account.extra_data),
            found[account.user_id],
        )
        person.names[None] |= _folded(*map(claims.get, _CLAIMS))
        person.ids[account.provider] = account.uid
    return list(found.values())


def _folded(*names: object) -> set[str]:
    return {str(name).casefold() for name in names if name}
