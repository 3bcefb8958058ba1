"""Approving, rejecting and withdrawing. Only a signed-in reviewer gets here."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from uuid import UUID, uuid4

from django.db.models import F, QuerySet

from fixtures_app import states, store
from fixtures_app.acceptance import State
from fixtures_app.ingest.consequences import spread
from fixtures_app.models import (
    Change,
    ChangeSet,
    Decision,
    Event,
    Group,
    Project,
    Role,
    Run,
    User,
)
from fixtures_app.models.fields import batches
from fixtures_app.people.names import names_of

Action = Decision.Action
Via = Decision.Via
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
            each for each in states.standing(self.project, subjects) if each.user_id == self.user.pk
        ]
        # A double click, or the retry of a request whose answer was lost, decides nothing twice.
        done = {each.subject for each in own if each.action == action} | states.settled(
            self.project, subjects
        )
        self.withdraw([each for each in own if each.subject not in done])
        for change in changes:
            # Rejecting a rename rejects the new bytes, and leaves room for better ones.
            needs = change.needs if action == Action.APPROVE else change.needs[:1]
            subjects_left = [subject for subject, _ in needs if subject.key not in done]
            self.fixtures += bool(subjects_left)
            for subject in subjects_left:
                done.add(subject.key)
                self._append(
                    action, reason=reason, via=via, compared_with=change.before, **subject.columns
                )

    def withdraw(self, decisions: list[Decision]) -> None:
        names = ("subject", "path", "content", "deleted", "epoch", "compared_with")
        for each in decisions:
            self._append(
                Action.WITHDRAW, withdraws=each, **{name: getattr(each, name) for name in names}
            )

    def _append(self, action: Action, **facts: object) -> None:
        path_hash = store.path_hash(str(facts["path"]))
        self.decisions.append(
            Decision(
                project=self.project,
                user=self.user,
                batch=self.batch,
                action=action,
                path_hash=path_hash,
                **facts,
            )
        )


def approve(project: Project, user: User, change_id: int, note: str = "") -> Step:
    with _step(project, user) as step:
        changes = project.changes.filter(pk=change_id)
        change = changes.get()
        if change.unseen:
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


def approve_group(project: Project, user: User, group_id: int, note: str = "") -> Step:
    """Approves the edits, and with them each fixture that has no other edit left unapproved."""
    with _step(project, user) as step:
        group = Group.objects.get(pk=group_id, change_set__project=project)
        _check_note(group.needs_note, note)
        waiting = group.changes.filter(state=State.UNDECIDED, unseen=False).defer(
            "lanes", "findings", "edits"
        )
        if not waiting.exists() and group.undecided:
            raise RefusedError("These bytes are not on the server, so nobody can approve them.")
        _check_not_own_push(step, waiting)
        if group.approved_by == user and group.batch:
            step.batch = group.batch  # A second click is the same step, and Undo still undoes it.
        else:
            group.approved_by, group.batch, group.note = user, step.batch, note
            group.save()
        _touch(group.change_set_id)
        links = Group.changes.through.objects.filter(group__change_set=group.change_set_id)
        covered = list(
            waiting.exclude(pk__in=links.filter(group__approved_by=None).values("change"))
        )
        notes: dict[int, list[str]] = {}
        for change_id, text in links.exclude(group__note="").values_list("change", "group__note"):
            notes.setdefault(change_id, []).append(text)
        by_reason: dict[str, list[Change]] = {}
        for change in covered:
            by_reason.setdefault("\n".join(dict.fromkeys(notes.get(change.pk, []))), []).append(
                change
            )
        for reason, changes in by_reason.items():
            step.record(changes, Action.APPROVE, reason, Via.GROUP)
    return step


def reject_group(project: Project, user: User, group_id: int, reason: str) -> Step:
    """One bad edit is enough, so this rejects every undecided fixture that has it."""
    with _step(project, user) as step:
        group = Group.objects.get(pk=group_id, change_set__project=project)
        _check_reason(reason)
        step.record(
            list(group.changes.filter(state=State.UNDECIDED)), Action.REJECT, reason, Via.GROUP
        )
    return step


def offers_baseline(project: Project, run: Run) -> bool:
    return not project.has_baseline and run.event != Event.SCHEDULE and run.evidence.undecided > 0


def accept_baseline(project: Project, user: User, run_id: int, manifest: str) -> Step:
    with _step(project, user) as step:
        run = project.runs.with_gate().get(pk=run_id)
        if not offers_baseline(project, run) or run.manifest != manifest:
            raise RefusedError(
                "This project has a baseline already. Review the changes one by one."
            )
        changes = project.changes.filter(
            sets__in=run.set_ids, candidate=False, state=State.UNDECIDED, unseen=False
        )
        _check_not_own_push(step, changes)
        step.record(
            list(changes.defer("lanes", "findings", "edits")), Action.APPROVE, "", Via.BASELINE
        )
        project.baseline, project.has_baseline = run, True
        project.save()
    return step


def undo(project: Project, user: User, batch: UUID, change_id: int | None = None) -> Step:
    """Withdraws what one step decided, or only what it decided about one change."""
    with _step(project, user) as step:
        made = project.decisions.standing().filter(batch=batch)
        groups = Group.objects.filter(batch=batch, change_set__project=project)
        if change_id is not None:
            made, groups = (
                made.filter(subject__in=project.changes.get(pk=change_id).subject_keys),
                groups.none(),
            )
        decisions, covered = list(made), list(groups)
        deciders = {each.user_id for each in decisions} | {each.approved_by_id for each in covered}
        if step.role < Role.ADMIN and deciders - {user.pk}:
            raise RefusedError("Only the person who made a decision, or an admin, can withdraw it.")
        subjects = {each.subject for each in decisions}
        if states.settled(project, subjects):
            raise RefusedError(LANDED)
        step.withdraw(decisions)
        step.fixtures = len({each.path for each in decisions})
        if not covered:
            # Or its edits would stay approved, and their cards would offer nothing to click.
            approved = {each.subject for each in decisions if each.action == Action.APPROVE}
            ids = [change.pk for change in states.about(project, approved)]
            covered = [
                g
                for each in batches(ids)
                for g in Group.objects.filter(changes__in=each).exclude(approved_by=None)
            ]
        for group in covered:
            group.approved_by, group.batch, group.note = None, None, ""
            group.save()
            _touch(group.change_set_id)
        if change_id is None and any(each.via == Via.BASELINE for each in decisions):
            project.baseline, project.has_baseline = None, False
            project.save()
    return step


@contextmanager
def _step(project: Project, user: User) -> Iterator[Step]:
    with project.locked():
        role = user.role_in(project)
        if role is None or role < Role.REVIEWER:
            raise RefusedError("Only a reviewer can decide.")
        step = Step(project, user, role)
        yield step
        Decision.objects.bulk_create(step.decisions, batch_size=500)
        spread(project, step.decisions)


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
