"""Approving, rejecting and withdrawing. Only a signed-in reviewer gets here."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from uuid import UUID, uuid4

from django.db.models import F, QuerySet

from fixtures_app.models import (
    Card,
    Change,
    ChangeSet,
    Decision,
    Event,
    Project,
    Role,
    Run,
    User,
)
from fixtures_app.people.names import names_of
from fixtures_app.review import states
from fixtures_app.review.cards import CardMember, reopen_cards
from fixtures_app.review.consequences import apply_decisions
from fixtures_app.rule.acceptance import State, Subject

Action = Decision.Action
Via = Decision.Via
_LARGE_FIELDS = ("lanes", "findings", "edits")
LANDED = "This content has landed on the default branch. To take it back, revert it in git."


class RefusedError(Exception):
    """The message says why, in words for the reviewer."""


@dataclass
class Step:
    """What one click did. It is stored as a whole, and `undo` takes it back as a whole."""

    project: Project
    user: User
    role: Role
    batch: UUID = field(default_factory=uuid4)
    decisions: list[Decision] = field(default_factory=list)
    fixtures: int = 0

    def record(self, changes: Collection[Change], action: Action, reason: str, via: Via) -> None:
        subjects = {key for change in changes for key in change.subject_keys}
        own = [
            each
            for each in Decision.objects.standing_on(self.project, subjects)
            if each.user_id == self.user.pk
        ]
        # A double click, or the retry of a request whose answer was lost, decides nothing twice.
        done = {each.subject for each in own if each.action == action} | states.final_subjects(
            self.project, subjects
        )
        self.withdraw([each for each in own if each.subject not in done])
        for change in changes:
            # Rejecting a rename rejects the new bytes, and leaves room for better ones.
            items = change.to_approve if action == Action.APPROVE else change.to_approve[:1]
            subjects_left = [subject for subject, _ in items if subject.key not in done]
            self.fixtures += bool(subjects_left)
            for subject in subjects_left:
                done.add(subject.key)
                self._append(
                    action, subject, reason=reason, via=via, compared_with=change.old_content
                )

    def withdraw(self, decisions: list[Decision]) -> None:
        for each in decisions:
            subject = each.as_subject()
            self._append(Action.WITHDRAW, subject, withdraws=each, compared_with=each.compared_with)

    def _append(self, action: Action, subject: Subject, **fields: object) -> None:
        self.decisions.append(
            Decision.about(
                subject,
                project=self.project,
                user=self.user,
                batch=self.batch,
                action=action,
                **fields,
            )
        )


def approve(project: Project, user: User, change_id: int, note: str = "") -> Step:
    with _step(project, user) as step:
        changes = project.changes.filter(pk=change_id)
        change = changes.get()
        if change.unavailable:
            raise RefusedError("These bytes are not on the server, so nobody can approve them.")
        _check_note(change.needs_note, note)
        _check_not_own_push(step, changes)
        step.record([change], Action.APPROVE, note, Via.SINGLE)
    return step


def reject(project: Project, user: User, change_id: int, reason: str) -> Step:
    with _step(project, user) as step:
        change = project.changes.get(pk=change_id)
        if change.final:
            raise RefusedError(LANDED)
        _check_reason(reason)
        step.record([change], Action.REJECT, reason, Via.SINGLE)
    return step


def approve_card(project: Project, user: User, card_id: int, note: str = "") -> Step:
    """Approves the edits, and with them each undecided fixture that has no other edit left."""
    with _step(project, user) as step:
        card = _get_card(project, card_id)
        if card.must_be_opened:
            raise RefusedError("This card cannot show everything. Decide on each fixture's page.")
        _check_note(card.needs_note, note)
        waiting = card.changes.filter(state=State.UNDECIDED, unavailable=False)
        _check_not_own_push(step, waiting)
        if card.approved_by == user and card.batch:
            step.batch = card.batch  # A second click is the same step, and Undo still undoes it.
        elif card.undecided:
            card.approved_by, card.batch, card.note = user, step.batch, note
            card.save(update_fields=["approved_by", "batch", "note"])
        _touch(card.change_set_id)
        members = CardMember.objects.filter(card__change_set=card.change_set_id)
        covered = waiting.exclude(pk__in=members.filter(card__approved_by=None).values("change"))
        notes: dict[int, list[str]] = defaultdict(list)
        for change_id, text in members.exclude(card__note="").values_list("change", "card__note"):
            notes[change_id].append(text)
        by_reason: dict[str, list[Change]] = defaultdict(list)
        for change in covered.defer(*_LARGE_FIELDS):
            by_reason["\n".join(dict.fromkeys(notes[change.pk]))].append(change)
        for reason, changes in by_reason.items():
            step.record(changes, Action.APPROVE, reason, Via.GROUP)
    return step


def reject_card(project: Project, user: User, card_id: int, reason: str) -> Step:
    """One bad edit is enough, so this rejects every fixture that has it, approved or not."""
    with _step(project, user) as step:
        card = _get_card(project, card_id)
        _check_reason(reason)
        changes = list(card.changes.filter(final=False).defer(*_LARGE_FIELDS))
        if not changes:
            raise RefusedError(LANDED)
        step.record(changes, Action.REJECT, reason, Via.GROUP)
        # Or the edit would still count as approved once the rejection is withdrawn.
        _clear_approvals(Card.objects.filter(pk=card.pk))
    return step


def offers_baseline(project: Project, run: Run) -> bool:
    return not project.has_baseline and run.event != Event.SCHEDULE and run.counts.undecided > 0


def accept_baseline(project: Project, user: User, run_id: int, manifest: str) -> Step:
    with _step(project, user) as step:
        run = project.runs.with_gate().get(pk=run_id)
        if not offers_baseline(project, run) or run.manifest != manifest:
            raise RefusedError(
                "This project has a baseline already. Review the changes one by one."
            )
        changes = project.changes.filter(
            sets__in=run.set_ids, candidate=False, state=State.UNDECIDED, unavailable=False
        )
        _check_not_own_push(step, changes)
        step.record(list(changes.defer(*_LARGE_FIELDS)), Action.APPROVE, "", Via.BASELINE)
        project.baseline, project.has_baseline = run, True
        project.save()
    return step


def undo(
    project: Project, user: User, batch: UUID, changes: QuerySet[Change] | None = None
) -> Step:
    """Withdraws what one step decided, or only what it decided about these changes."""
    with _step(project, user) as step:
        decisions = list(project.decisions.standing().filter(batch=batch))
        cards = Card.objects.filter(batch=batch, change_set__project=project)
        if changes is not None:
            wanted = {key for pair in changes.values_list("subject", "old_subject") for key in pair}
            decisions, cards = [each for each in decisions if each.subject in wanted], cards.none()
        deciders = {each.user_id for each in decisions} | {each.approved_by_id for each in cards}
        if step.role < Role.ADMIN and deciders - {user.pk}:
            raise RefusedError("Only the person who made a decision, or an admin, can withdraw it.")
        if states.final_subjects(project, {each.subject for each in decisions}):
            raise RefusedError(LANDED)
        decisions += [each for each in _approvals_resting_on(project, cards) if each.batch != batch]
        step.withdraw(decisions)
        step.fixtures = len({each.renamed_to or each.path for each in decisions})
        _clear_approvals(cards)
        if changes is None and any(each.via == Via.BASELINE for each in decisions):
            project.baseline, project.has_baseline = None, False
            project.save()
    return step


@contextmanager
def _step(project: Project, user: User) -> Iterator[Step]:
    with project.locked():
        role = user.role_in(project)
        if role is None or role < Role.REVIEWER:
            raise RefusedError("Only a reviewer can decide.")
        step, baseline = Step(project, user, role), project.baseline_id
        yield step
        Decision.objects.bulk_create(step.decisions, batch_size=500)
        apply_decisions(project, step.decisions, baseline_changed=project.baseline_id != baseline)
        withdrawn = {each.subject for each in step.decisions if each.withdraws}
        reopen_cards(states.changes_about(project, withdrawn))


def _get_card(project: Project, card_id: int) -> Card:
    card = Card.objects.filter(pk=card_id, change_set__project=project).first()
    if card is None:
        raise RefusedError(
            "This card has changed since you loaded the page. Reload, and read it again."
        )
    if card.change_set.is_outdated:
        raise RefusedError(
            "The server was upgraded, and is comparing these changes again. Reload in a moment."
        )
    return card


def _approvals_resting_on(project: Project, cards: QuerySet[Card]) -> list[Decision]:
    """A fixture with two cards is approved by the later click, and needs the earlier one too."""
    members = project.changes.filter(cards__in=cards, final=False).only("subject", "old_subject")
    by_cards = Decision.objects.filter(action=Action.APPROVE, via=Via.GROUP)
    return by_cards.standing_on(project, {key for each in members for key in each.subject_keys})


def _clear_approvals(cards: QuerySet[Card]) -> None:
    for change_set_id in set(cards.values_list("change_set", flat=True)):
        _touch(change_set_id)
    cards.update(approved_by=None, batch=None, note="")


def _touch(change_set_id: int) -> None:
    ChangeSet.objects.filter(pk=change_set_id).update(revision=F("revision") + 1)


def _check_reason(reason: str) -> None:
    if not reason.strip():
        raise RefusedError("Say why you reject it. CI prints the reason for the author.")


def _check_note(needed: bool, note: str) -> None:
    if needed and not note.strip():
        raise RefusedError(
            "A response changed its shape. Add a note or a link on how the code now handles it."
        )


def _check_not_own_push(step: Step, changes: QuerySet[Change]) -> None:
    if not step.project.forbid_self_approval:
        return
    runs = step.project.runs.filter(own__changes__in=changes.values("pk")).exclude(
        event=Event.SCHEDULE
    )
    actors = {actor.casefold() for actor in runs.values_list("actor", flat=True).distinct()}
    if actors & names_of(step.user, step.project):
        raise RefusedError(
            "You pushed this yourself, and this project wants someone else to approve it."
        )
