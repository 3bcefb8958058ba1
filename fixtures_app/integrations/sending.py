"""Bringing one thing at a forge or webhook up to date with what is true now."""

import re
from collections.abc import Callable
from functools import cached_property

from django.conf import settings
from django.utils.crypto import salted_hmac

from fixtures_app import outcome
from fixtures_app.acceptance import Gate
from fixtures_app.integrations import drift_issues, notices, vault
from fixtures_app.integrations.forge import Forge
from fixtures_app.integrations.github import GitHub
from fixtures_app.integrations.gitlab import GitLab
from fixtures_app.integrations.outbound import DeliveryError
from fixtures_app.integrations.outbox import GATING_EVENTS
from fixtures_app.models import Delivery, Event, Integration
from promptreview.compare.invisible import printable
from promptreview.compare.markdown import fenced, run_summary
from promptreview.hashing import fingerprint
from promptreview.wording import shorten

Kind = Integration.Kind
# GitHub takes 65,536 characters, GitLab a million.
_BODY_BYTES = 60_000
# Without counts, so that a status changes when the gate does and not with every decision.
_DESCRIPTIONS = {
    Gate.PASSED: "Every committed fixture is approved",
    Gate.PENDING: "Waiting for a review or for verdicts",
    Gate.FAILED: "A replay differed or a change was rejected",
}


class Sender:
    def __init__(self, delivery: Delivery, keep_lease: Callable[[], None]) -> None:
        self._delivery, self._keep_lease = delivery, keep_lease
        self._integration, self._memory = delivery.integration, delivery.memory
        self._runs = self._integration.project.runs.with_gate()
        self._site = str(settings.PUBLIC_URL or self._integration.site_url)

    def send(self) -> None:
        topics = {
            "status": self._status,
            "comment": self._comment,
            "issue": self._issue,
            "notice": self._notice,
        }
        topics[self._delivery.topic](self._delivery.target)

    @cached_property
    def _forge(self) -> Forge:
        forge = GitHub if self._integration.kind == Kind.GITHUB else GitLab
        return forge(
            vault.unseal(self._integration.sealed), self._integration.label, self._keep_lease
        )

    @cached_property
    def _marker(self) -> str:
        """Finds our own comment after a crash. Nobody can guess it and plant one first."""
        about = f"{self._integration.project.slug} {self._delivery.topic} {self._delivery.target}"
        digest = salted_hmac("promptreview.marker", about, algorithm="sha256").hexdigest()
        return f"<!-- promptreview {digest[:24]} -->\n"

    def _update(self, state: object, write: Callable[[], None]) -> None:
        if self._memory.get("sent") == fingerprint(state):
            return
        # Forgotten first: if the answer is lost, we no longer know what the other side has.
        self._memory["sent"] = None
        write()
        self._memory["sent"] = fingerprint(state)

    def _status(self, commit: str) -> None:
        column = "commit" if self._integration.kind == Kind.GITLAB else "head_commit"
        runs = self._runs.filter(event__in=GATING_EVENTS, **{column: commit})
        # A commit that is pushed and in a pull request has two runs. The merge is what counts.
        run = max(
            runs,
            key=lambda each: (
                each.landed,
                each.event != Event.PUSH,
                each.pipeline_id or 0,
                each.pk,
            ),
            default=None,
        )
        if run is not None:
            pipeline = run.pipeline_id if self._integration.kind == Kind.GITLAB else None
            state = (
                commit,
                run.gate,
                _DESCRIPTIONS[run.gate],
                self._site + run.get_absolute_url(),
                pipeline,
            )
            self._update(state, lambda: self._forge.set_status(*state))

    def _comment(self, pull_request: str) -> None:
        run = self._runs.filter(
            event=Event.PULL_REQUEST, pull_request=pull_request, superseded=False
        ).last()
        if run is None or not (self._memory or run.own or run.gate != Gate.PASSED):
            return  # A pull request that touches no fixture needs no comment.
        body = self._marker + run_summary(outcome.as_json(run, self._site), _BODY_BYTES)

        def write() -> None:
            known = self._memory.get("id") or self._forge.find_comment(pull_request, self._marker)
            if known and _still_there(lambda: self._forge.edit_comment(pull_request, known, body)):
                self._memory["id"] = known
            else:
                self._memory["id"] = None
                self._memory["id"] = self._forge.add_comment(pull_request, body)

        self._update(body, write)

    def _issue(self, key: str) -> None:
        issue = drift_issues.wanted(self._integration.project).get(key)
        if self._memory.get("creating"):
            self._memory |= {"id": self._forge.find_issue(self._marker), "creating": False}
        number = self._memory.get("id")
        if issue is None:
            if number:
                _still_there(lambda: self._forge.close_issue(number))
            self._memory |= {"id": None, "sent": None, "open": False}
            return
        link = f"[Review it on the dashboard]({self._site}{issue.example.get_absolute_url()})\n\n"
        title, body = _as_title(issue.title), self._marker + link + fenced(issue.lines, _BODY_BYTES)

        def write() -> None:
            if not (number and _still_there(lambda: self._forge.edit_issue(number, title, body))):
                self._memory |= {"creating": True, "open": True}
                self._memory |= {"id": self._forge.add_issue(title, body), "creating": False}

        self._update((title, body), write)

    def _notice(self, line: str) -> None:
        run = self._runs.filter(line=line, superseded=False).last()
        if run is None:
            return
        waiting = run.waiting if run.landed else run.own and run.own.waiting
        event = "review_needed" if waiting else "decided"
        if not waiting and not (self._memory.get("asked") and run.set_ids):
            return
        answer = outcome.as_json(run, self._site)
        facts = {
            name: answer[name]
            for name in ("id", "url", "gate", "commit", "branch", "summary", "reasons")
        }
        notice = {"event": event, "project": self._integration.project.slug, "run": facts}
        post = notices.to_slack if self._integration.kind == Kind.SLACK else notices.to_webhook
        self._update(
            (event, run.own_id or run.inherited_id),
            lambda: post(vault.unseal(self._integration.sealed), notice),
        )
        self._memory["asked"] = bool(waiting)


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
    """Titles have no code fences, and both forges read references in them."""
    return shorten(re.sub(r"([@#!&%~$])", "\\1\u200b", printable(text).replace("`", "'")), 200)
