"""Slack messages and signed webhooks, for "review needed" and "decided"."""

import hmac
import json
import time
from typing import Any

from fixtures_app.integrations import outbound
from fixtures_app.integrations.vault import Credentials

_HEADLINES = {"review_needed": "Review needed", "decided": "Decided"}


def to_slack(credentials: Credentials, notice: dict[str, Any]) -> None:
    run, headline = notice["run"], _HEADLINES[notice["event"]]
    lines = [f"{headline}: {notice['project']}, {run['branch']} ({run['gate']})", *run["reasons"]]
    blocks = [
        # Slack reads no mentions, links or markup in plain text.
        {
            "type": "section",
            "text": {"type": "plain_text", "text": "\n".join(lines)[:3000], "emoji": False},
        },
        {"type": "section", "text": {"type": "mrkdwn", "text": f"<{run['url']}|Open the review>"}},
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
