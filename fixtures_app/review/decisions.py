"""Approving, rejecting and withdrawing. Only a signed-in reviewer gets here."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from uuid import UUID

from django.db.models import QuerySet

from fixtures_app.models import Card, Change, Event, Project, Review, Role, Run, User
from fixtures_app.people.authors import Person
from fixtures_app.review import standing, steps
from fixtures_app.review.consequences import has_landed
from fixtures_app.review.reports import load_report
from fixtures_app.review.steps import Choice, Step
from fixtures_app.rule.acceptance import State
from fixtures_app.rule.checks import SOURCE
from fixtures_app.rule.edits import UNSHOWN
from fixtures_app.summaries.flaws import meant
from promptreview.compare.findings import Edit
from promptreview.compare.kinds import Trait, has_trait
from promptreview.flaws.flaw import Flaw

Action = Review.Action
Via = Review.Via
_LARGE_FIELDS = ("lanes", "findings", "edits")
LANDED = "This content has landed on the default branch. To take it back, revert it in git."
OWN_CHANGE = "This is your own change, and this project wants someone else to approve it."
_BEING_COMPARED = "The server is still comparing these changes. Reload in a moment."
Positions = Collection[int] | None


class RefusedError(Exception):
    """The message says why, in words for the reviewer."""


def approve(
    project: Project,
    user: User,
    change_id: int,
    note: str = "",
    *,
    where: str = "",
    override: bool = False,
) -> Step:
    """All of one fixture's edits, from the page that shows both contents."""
    with _deciding(project, user) as role:
        changes = project.changes.filter(pk=change_id)
        change = changes.get()
        if change.unavailable:
            raise RefusedError("These bytes are not on the server, so nobody can approve them.")
        if change.unread:
            raise RefusedError(_BEING_COMPARED)
        _check_note(change.edit_list, note)
        _check_not_own_push(project, user, changes)
        via = _as_override(role, note) if override else Via.SINGLE
        review = Review(project=project, user=user, reason=note, via=via, where=where)
        return steps.approve(review, [Choice(change, change.ids)], change.edit_list)


def reject(
    project: Project,
    user: User,
    change_id: int,
    reason: str,
    *,
    only: Positions = None,
    where: str = "",
) -> Step:
    """`only` has the positions of the edits that the reviewer picked, if they did."""
    with _deciding(project, user):
        change = project.changes.get(pk=change_id)
        if change.final:
            raise RefusedError(LANDED)
        _check_reason(reason)
        edits, verdicts = change.edit_list, standing.judge(project, [change])[change.key]
        pairs = zip(change.ids, verdicts, strict=True)
        unapproved = {each.position for each, said in pairs if said.state != State.APPROVED}
        positions = _to_reject(edits, unapproved, only)
        # Bytes that an older version compared have no edits to name, and are rejected as they are.
        ids = [each for each in change.ids if each.position in positions] or change.ids
        review = Review(project=project, user=user, reason=reason, where=where)
        return steps.reject(review, [Choice(change, ids)], [edits[at] for at in positions])


def approve_card(
    project: Project,
    user: User,
    card_id: int,
    note: str = "",
    *,
    shown: Positions = None,
    where: str = "",
    override: bool = False,
) -> Step:
    """`shown` has the positions of the edits that the page showed unfolded. None is all."""
    with _deciding(project, user) as role:
        card = _get_card(project, card_id)
        if card.must_be_opened:
            raise RefusedError("This card cannot show everything. Decide on each fixture's page.")
        usual = [edit.usual for edit in card.shared_edits]
        positions = [at for at in range(len(usual)) if shown is None or at in shown]
        edits = [usual[at] for at in positions]
        _check_note(edits, note)
        _check_not_own_push(project, user, card.changes.filter(final=False))
        via = _as_override(role, note) if override else Via.GROUP
        review = Review(project=project, user=user, reason=note, via=via, where=where)
        return steps.approve(review, _choices(card, {*positions, UNSHOWN}), edits)


def reject_card(
    project: Project,
    user: User,
    card_id: int,
    reason: str,
    *,
    only: Positions = None,
    where: str = "",
) -> Step:
    with _deciding(project, user):
        card = _get_card(project, card_id)
        _check_reason(reason)
        if card.final == card.size:
            raise RefusedError(LANDED)
        usual = [edit.usual for edit in card.shared_edits]
        rows = card.rows.filter(state__in=(State.UNDECIDED, State.REJECTED))
        unapproved = set(rows.values_list("edit", flat=True).distinct())
        # If only hidden differences are new, those are what is rejected.
        is_unshown = unapproved == {UNSHOWN} and not only
        positions = [] if is_unshown else _to_reject(usual, unapproved, only)
        review = Review(project=project, user=user, reason=reason, via=Via.GROUP, where=where)
        choices = _choices(card, positions or [UNSHOWN])
        return steps.reject(review, choices, [usual[at] for at in positions])


def _to_reject(edits: Sequence[Edit], unapproved: set[int], only: Positions) -> list[int]:
    """A rejection reaches the whole project, so it leaves out what it probably does not mean."""
    every = range(len(edits))
    if only:
        return [at for at in every if at in only] or list(every)
    new = [at for at in every if at in unapproved] or list(every)
    return [at for at in new if edits[at].severity != "info" and not edits[at].refactoring] or new


def _choices(card: Card, positions: Collection[int]) -> list[Choice]:
    chosen: dict[int, set[str]] = defaultdict(set)
    for change, position, key in card.rows.values_list("change", "edit", "key"):
        if position in positions:
            chosen[change].add(key)
    changes = card.changes.filter(final=False).defer(*_LARGE_FIELDS).order_by("path", "pk")
    return [
        Choice(change, [each for each in change.ids if each.key in chosen[change.pk]])
        for change in changes
        if change.pk in chosen
    ]


def offers_baseline(project: Project, run: Run) -> bool:
    return not project.has_baseline and run.event != Event.SCHEDULE and run.undecided > 0


def accept_baseline(project: Project, user: User, run_id: int, manifest: str) -> Step:
    with _deciding(project, user) as role:
        if role < Role.ADMIN and project.owner_rules.exists():
            raise RefusedError("This project has owners, so only an admin can accept a baseline.")
        run = project.runs.with_gate().get(pk=run_id)
        if not offers_baseline(project, run) or run.manifest != manifest:
            raise RefusedError(
                "This project has a baseline already. Review the changes one by one."
            )
        if any(each.has_unread for each in run.sets):
            raise RefusedError("Some files are still being read, and may be broken. Wait a moment.")
        changes = project.changes.filter(
            sets__in=run.set_ids, candidate=False, state=State.UNDECIDED, unavailable=False
        )
        _check_not_own_push(project, user, changes)
        project.baseline, project.has_baseline = run, True
        project.save()
        review = Review(project=project, user=user, via=Via.BASELINE, where=run.where)
        light = changes.defer(*_LARGE_FIELDS).iterator(500)
        return steps.approve(review, (Choice(each, each.ids) for each in light), [])


def accept_untested(project: Project, user: User, run_id: int, report: str, reason: str) -> Step:
    """The checks of a run that are not running. `report` is the one that the page showed."""
    with _deciding(project, user) as role:
        run = project.runs.with_gate().get(pk=run_id)
        names = load_report(project, run.report).checks.to_accept
        if run.report != report or not names:
            raise RefusedError("This run's checks have changed. Reload, and read them again.")
        if SOURCE in names and role < Role.ADMIN and project.owner_rules.filter(lanes="").exists():
            raise RefusedError(
                "The unchecked source may have owners, so only an admin can accept it."
            )
        if not reason.strip():
            raise RefusedError("Say why these checks need not run. It goes into the log.")
        _check_not_own_runs(project, user, project.runs.filter(pk=run.pk))
        review = Review(project=project, user=user, reason=reason, where=run.where)
        return steps.accept_untested(review, run, names)


def call_meant(project: Project, user: User, flaw: Flaw, reason: str, *, where: str = "") -> Step:
    with _deciding(project, user):
        if earlier := meant(project, [flaw]).get(flaw.id):
            return Step(earlier.batch if earlier.user == user else None)
        return steps.call_meant(
            Review(project=project, user=user, reason=reason, where=where), flaw
        )


def undo(project: Project, user: User, batch: UUID, change: Change | None = None) -> Step:
    """Withdraws a review, or only its approval of one fixture. A rejection goes as a whole."""
    with _deciding(project, user) as role:
        found = project.decisions.standing().filter(review__batch=batch).select_related("review")
        decisions = [
            each
            for each in found
            if change is None
            or each.review.action == Action.REJECT
            or each.path in (change.path, change.old_path)
        ]
        if not decisions:
            return Step(None)
        undone = decisions[0].review
        if role < Role.ADMIN and undone.user_id != user.pk:
            raise RefusedError("Only the person who made a decision, or an admin, can withdraw it.")
        if undone.action == Action.APPROVE and has_landed(project, decisions):
            raise RefusedError(LANDED)
        if change is None and undone.via == Via.BASELINE:
            project.baseline, project.has_baseline = None, False
            project.save()
        return steps.withdraw(user, decisions)


@contextmanager
def _deciding(project: Project, user: User) -> Iterator[Role]:
    with project.locked():
        role = user.role_in(project)
        if role is None or role < Role.REVIEWER:
            raise RefusedError("Only a reviewer can decide.")
        yield role


def _get_card(project: Project, card_id: int) -> Card:
    cards = Card.objects.select_related("change_set")
    card = cards.filter(pk=card_id, change_set__project=project).first()
    if card is None:
        raise RefusedError(
            "This card has changed since you loaded the page. Reload, and read it again."
        )
    if card.change_set.is_outdated:
        raise RefusedError(_BEING_COMPARED)
    return card


def _as_override(role: Role, reason: str) -> Review.Via:
    if role < Role.ADMIN:
        raise RefusedError("Only an admin can override the owners.")
    if not reason.strip():
        raise RefusedError("Say why you override the owners. The run and the log will show it.")
    return Via.OVERRIDE


def _check_reason(reason: str) -> None:
    if not reason.strip():
        raise RefusedError("Say why you reject it. CI prints the reason for the author.")


def _check_note(edits: Sequence[Edit], note: str) -> None:
    if not note.strip() and any(has_trait(edit.kind, Trait.NEEDS_NOTE) for edit in edits):
        raise RefusedError(
            "A response changed its shape. Add a note or a link on how the code now handles it."
        )


def _check_not_own_push(project: Project, user: User, changes: QuerySet[Change]) -> None:
    _check_not_own_runs(project, user, project.runs.filter(own__changes__in=changes.values("pk")))


def _check_not_own_runs(project: Project, user: User, runs: QuerySet[Run]) -> None:
    if not project.forbid_self_approval:
        return
    person = Person.of(user)
    if any(map(person.wrote, runs.only("project", "event", "actor", "authors").distinct())):
        raise RefusedError(OWN_CHANGE)
