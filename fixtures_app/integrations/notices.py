"""Slack messages and signed webhooks, for "review needed" and "decided"."""

import hmac
import json
import time
from collections.abc import Callable
from typing import Any, NamedTuple

from fixtures_app.integrations import outbound
from fixtures_app.integrations.encryption import Credentials
from promptreview.reporting.runs import edit_lines

_HEADLINES = {"review_needed": "Review needed", "decided": "Decided"}


def to_slack(credentials: Credentials, notice: dict[str, Any]) -> None:
    run, headline = notice["run"], _HEADLINES[notice["event"]]
    lines = [f"{headline}: {notice['project']}, {run['branch']} ({run['gate']})", *run["reasons"]]
    lines += [f"For {', '.join(notice['for'])}."] if notice["for"] else []
    for edit in run["edits"]:
        lines += ["", *edit_lines(edit)]
    say_in_slack(credentials, headline, lines, run["url"])


def say_in_slack(credentials: Credentials, headline: str, lines: list[str], url: str) -> None:
    blocks = [
        # Slack reads no mentions, links or markup in plain text.
        {
            "type": "section",
            "text": {"type": "plain_text", "text": "\n".join(lines)[:3000], "emoji": False},
        },
        {"type": "section", "text": {"type": "mrkdwn", "text": f"<{url}|Open the review>"}},
    ]
    outbound.send(
        "POST", credentials.url, {}, json.dumps({"text": headline, "blocks": blocks}).encode()
    )


def to_webhook(credentials: Credentials, notice: dict[str, Any]) -> None:
    body, timestamp = json.dumps(notice).encode(), str(int(time.time()))
    signature = hmac.digest(
        credentials.secret.encode(), f"{timestamp}.".encode() + body, "sha256"
    ).hex()
    headers = {
        "X-Promptreview-Timestamp": timestamp,
        "X-Promptreview-Signature": f"sha256={signature}",
    }
    outbound.send("POST", credentials.url, headers, body)


def _try_slack(url: str) -> None:
    """An empty message shows nowhere. Slack answers it with 400 only at a live address."""
    try:
        outbound.send("POST", url, {}, b"{}")
    except outbound.DeliveryError as error:
        if error.status != 400:
            raise


def _try_webhook(url: str) -> None:
    """Any answer will do, since a receiver need only take the signed events."""
    try:
        outbound.send("HEAD", url, {})
    except outbound.DeliveryError as error:
        if not error.status:
            raise


class Notifier(NamedTuple):
    title: str
    send: Callable[[Credentials, dict[str, Any]], None]
    try_out: Callable[[str], None]
    needs_secret: bool


NOTIFIERS = {
    "slack": Notifier("Slack", to_slack, _try_slack, needs_secret=False),
    "webhook": Notifier("Webhook", to_webhook, _try_webhook, needs_secret=True),
}
