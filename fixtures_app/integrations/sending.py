"""Bringing one thing at a forge or webhook up to date with what is true now."""

import re
from collections.abc import Callable
from functools import cached_property
from typing import Any

from django.conf import settings
from django.utils.crypto import salted_hmac

from fixtures_app.integrations import drift_issues, encryption
from fixtures_app.integrations.forges import FORGES
from fixtures_app.integrations.forges.base import Forge, Status
from fixtures_app.integrations.notices import NOTIFIERS, say_in_slack
from fixtures_app.integrations.outbound import DeliveryError
from fixtures_app.integrations.outbox import GATING_EVENTS
from fixtures_app.models import Delivery, Event, Run, User
from fixtures_app.people.names import forge_login, mentioned_in
from fixtures_app.rule.gate import Gate
from fixtures_app.summaries.obligations import status_of
from fixtures_app.summaries.owners import owned_edits
from fixtures_app.summaries.run_json import run_as_json
from promptreview.compare.text.invisible import printable
from promptreview.hashing import fingerprint
from promptreview.reporting.markdown import fenced, run_summary
from promptreview.wording import shorten

# GitHub takes 65,536 characters, GitLab a million.
_BODY_BYTES = 60_000
_EDITS_IN_NOTICE = 5


class Sender:
    def __init__(self, delivery: Delivery, keep_lease: Callable[[], None]) -> None:
        self._delivery, self._keep_lease = delivery, keep_lease
        self._integration, self._remote = delivery.integration, delivery.remote
        self._runs = self._integration.project.runs.with_gate()
        self._site = str(settings.PUBLIC_URL or self._integration.site_url)
        # Stays False if the other side was up to date, which says nothing about its health.
        self.has_written = False

    def send(self) -> None:
        topics = {
            "status": self._status,
            "comment": self._comment,
            "issue": self._issue,
            "notice": self._notice,
            "message": self._message,
        }
        try:
            topics[self._delivery.topic](self._delivery.target)
        except DeliveryError as error:
            if not (error.is_forbidden and self._integration.kind in FORGES):
                raise
            needed = self._forge.permissions[self._delivery.topic].name
            cause = f"the token lacks a permission ({needed})"
            raise DeliveryError(cause, answer=error.answer, status=error.status) from None

    @cached_property
    def _forge(self) -> Forge:
        return FORGES[self._integration.kind](
            encryption.decrypt(self._integration.encrypted),
            self._integration.label,
            self._keep_lease,
        )

    @cached_property
    def _marker(self) -> str:
        """Finds our own comment after a crash. Nobody can guess it and plant one first."""
        target = self._remote.get("first_target", self._delivery.target)
        about = f"{self._integration.project.slug} {self._delivery.topic} {target}"
        digest = salted_hmac("promptreview.marker", about, algorithm="sha256").hexdigest()
        return f"<!-- promptreview {digest[:24]} -->\n"

    @cached_property
    def _heading(self) -> str:
        """Several projects may write to one repository. A slug holds no markup."""
        return f"{self._marker}Project `{self._integration.project.slug}`\n\n"

    def _update(self, state: object, write: Callable[[], None]) -> None:
        if self._remote.get("sent") == fingerprint(state):
            return
        # Cleared first: if the answer is lost, we do not know what the other side has.
        self._remote["sent"] = None
        write()
        self._remote["sent"], self.has_written = fingerprint(state), True

    def _status(self, commit: str) -> None:
        runs = self._runs.filter(event__in=GATING_EVENTS, **{self._forge.status_commit: commit})
        # A commit may have a push's run and a pull request's. The pull request's counts.
        run = max(
            runs,
            key=lambda each: (
                each.landed,
                not each.as_data,
                each.event != Event.PUSH,
                each.pipeline_id or 0,
                each.pk,
            ),
            default=None,
        )
        if run is None:
            return
        status = Status(
            self._integration.status_name,
            commit,
            run.gate,
            status_of(run),
            self._site + run.get_absolute_url(),
            run.pipeline_id if self._forge.status_per_pipeline else None,
        )

        def write() -> None:
            pipeline = self._forge.set_status(status)
            self._remote |= {"gate": status.gate.value, "pipeline_id": pipeline}

        self._update(tuple(status), write)

    def _comment(self, pull_request: str) -> None:
        run = self._runs.filter(
            event=Event.PULL_REQUEST, pull_request=pull_request, superseded=False
        ).last()
        if run is None or not (self._remote or run.own or run.gate != Gate.PASSED):
            return  # A pull request that touches no fixture needs no comment.
        answer = run_as_json(run, self._site)
        body = self._heading + run_summary(answer, _BODY_BYTES) + self._mentions(run, answer)

        def write() -> None:
            known = self._remote.get("id") or self._forge.find_comment(pull_request, self._marker)
            if known and _still_there(lambda: self._forge.edit_comment(pull_request, known, body)):
                self._remote["id"] = known
            else:
                self._remote["id"] = None
                self._remote["id"] = self._forge.add_comment(pull_request, body)

        self._update(body, write)

    def _mentions(self, run: Run, answer: dict[str, Any]) -> str:
        """Outside the fence, so that the forge tells these members. Nobody else is ever named."""
        project = self._integration.project
        about = (*answer["edits"], *answer["changes"])
        said = "\n".join(comment["text"] for each in about for comment in each["comments"])
        kind = self._integration.kind
        logins = [forge_login(user, project, kind) for user in mentioned_in(said, project)]
        named = " ".join(f"@{login}" for login in logins if login)
        waited_for = User.objects.filter(
            pk__in={pk for wait in run.waits for pk in wait.people if wait.rule}
        )
        logins = [forge_login(user, project, kind) for user in waited_for.order_by("username")]
        owners = " ".join(f"@{login}" for login in logins if login)
        lines = (("Asked for in a comment", named), ("Owners", owners))
        return "".join(f"\n{label}: {names}\n" for label, names in lines if names)

    def _issue(self, key: str) -> None:
        issue = drift_issues.wanted(self._integration.project).get(key)
        if self._remote.get("creating"):
            self._remote |= {"id": self._forge.find_issue(self._marker), "creating": False}
        number = self._remote.get("id")
        if issue is None:
            if number:
                _still_there(lambda: self._forge.close_issue(number))
            self._remote |= {"id": None, "sent": None, "open": False}
            return
        link = f"[Review it on the dashboard]({self._site}{issue.example.get_absolute_url()})\n\n"
        title = _as_title(issue.title)
        body = self._heading + link + fenced(issue.lines, _BODY_BYTES)

        def write() -> None:
            if not (number and _still_there(lambda: self._forge.edit_issue(number, title, body))):
                self._remote |= {"creating": True, "open": True}
                self._remote |= {"id": self._forge.add_issue(title, body), "creating": False}

        self._update((title, body), write)

    def _notice(self, series: str) -> None:
        run = self._runs.filter(series=series, superseded=False).last()
        if run is None:
            return
        waiting = run.own_waiting
        event = "review_needed" if waiting else "decided"
        if not (waiting or run.to_revert) and not (self._remote.get("asked") and run.set_ids):
            return
        answer = run_as_json(run, self._site)
        facts = {
            name: answer[name]
            for name in ("id", "url", "gate", "commit", "branch", "summary", "reasons")
        } | {"edits": answer["edits"][:_EDITS_IN_NOTICE]}
        notice: dict[str, Any] = {
            "event": event,
            "project": self._integration.project.slug,
            "run": facts,
        }
        post = NOTIFIERS[self._integration.kind].send
        shown, owned = run.own_id or run.inherited_id, owned_edits(run)
        said = [run.head_commit, event]
        if twin := self._twin_that_said(run, said):
            told_there = {*self._remote.get("told", ()), *twin["told"]}
            self._remote |= twin | {"sent": None, "shown": shown, "told": sorted(told_there)}
            if not waiting:
                return
        told = set(self._remote.get("told", ()))
        untold = owned.keys() - told
        # Owners are told once of each edit, however often the branch is pushed.
        is_only_owners = all(each.only_owners or not each.waiting for each in run.sets)
        if (
            waiting
            and not untold
            and self._remote.get("asked")
            and (is_only_owners or shown == self._remote.get("shown", shown))
        ):
            return
        notice["for"] = _names({person for key in untold for person in owned[key]})
        self._update(
            (event, shown, *sorted(untold)),
            lambda: post(encryption.decrypt(self._integration.encrypted), notice),
        )
        self._remote |= {"shown": shown, "told": sorted({*told, *owned})}
        self._remote |= {"asked": bool(waiting), "said": said}

    def _twin_that_said(self, run: Run, said: list[str]) -> dict[str, Any] | None:
        """A push and its pull request are two runs of one commit, and need one notice."""
        twins = self._integration.project.runs.filter(
            event__in=GATING_EVENTS, branch=run.branch, head_commit=run.head_commit
        ).exclude(series=run.series)
        notices = self._integration.deliveries.filter(
            topic=Delivery.Topic.NOTICE, target__in=twins.values("series")
        )
        sent = (each.remote for each in notices if each.remote.get("sent"))
        return next((each for each in sent if each.get("said") == said), None)

    def _message(self, comment_id: str) -> None:
        project = self._integration.project
        comment = project.comments.filter(pk=comment_id).select_related("run", "user").first()
        if comment is None:
            return
        where = f", {comment.run.where}" if comment.run else ""
        lines = [f"{comment.user} commented in {project.slug}{where}:", comment.text]
        if named := mentioned_in(comment.text, project):
            lines.append(f"For {', '.join(map(str, named))}.")
        credentials = encryption.decrypt(self._integration.encrypted)
        url = self._site + comment.get_absolute_url()
        self._update(comment.pk, lambda: say_in_slack(credentials, "New comment", lines, url))


def _names(ids: set[int]) -> list[str]:
    return sorted(User.objects.filter(pk__in=ids).values_list("username", flat=True))


def _still_there(edit: Callable[[], None]) -> bool:
    """False if somebody deleted the comment or issue."""
    try:
        edit()
    except DeliveryError as error:
        if error.status not in (404, 410):
            raise
        return False
    return True


def _as_title(text: str) -> str:
    """Titles have no code fences, and forges read references in them."""
    return shorten(re.sub(r"([@#!&%~$])", "\\1\u200b", printable(text).replace("`", "'")), 200)
