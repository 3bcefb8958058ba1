"""A project's rules of ownership, with the people who can meet them today."""

from django.db.models import Q, QuerySet

from fixtures_app.models import OwnerRule, Project, Role, User
from fixtures_app.rule.owners import Rule, second_reviewer


def reviewers_of(project: Project) -> QuerySet[User]:
    may_decide = Q(memberships__project=project, memberships__role__gte=Role.REVIEWER)
    return User.objects.filter(Q(is_superuser=True) | may_decide, is_active=True).distinct()


def rules_of(project: Project) -> list[Rule]:
    stored = list(project.owner_rules.prefetch_related("members").order_by("name", "pk"))
    if not (stored or project.urgent_needs_two):
        return []
    reviewers = set(reviewers_of(project).values_list("pk", flat=True))
    rules = [as_rule(each, reviewers & {user.pk for user in each.members.all()}) for each in stored]
    return rules + [second_reviewer(reviewers)] * project.urgent_needs_two


def as_rule(stored: OwnerRule, members: set[int]) -> Rule:
    lanes, paths = (
        tuple(filter(None, map(str.strip, text.splitlines())))
        for text in (stored.lanes, stored.paths)
    )
    return Rule(stored.pk, stored.name, lanes, paths, frozenset(members), stored.approvals)
