"""Finding a fork's pull request, which GitHub's `workflow_run` event does not name."""

import json
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode
from urllib.request import Request, urlopen

from promptreview.errors import PromptReviewError

_SECONDS = 30


def pull_request_of(workflow_run: dict[str, Any], environment: Mapping[str, str]) -> dict[str, Any]:
    get, commit = environment.get, workflow_run["head_sha"]
    owner = workflow_run["head_repository"]["owner"]["login"]
    query = urlencode({"state": "open", "head": f"{owner}:{workflow_run['head_branch']}"})
    api = get("GITHUB_API_URL", "https://api.github.com")
    request = Request(f"{api}/repos/{get('GITHUB_REPOSITORY')}/pulls?{query}")
    if token := get("GITHUB_TOKEN"):
        request.add_unredirected_header("Authorization", f"Bearer {token}")
    try:
        with urlopen(request, timeout=_SECONDS) as answer:
            found = [each for each in json.load(answer) if each["head"]["sha"] == commit]
    except (OSError, ValueError) as error:
        raise PromptReviewError(
            f"GitHub did not say which pull request this is ({error}). "
            "The step needs GITHUB_TOKEN, with the permission `pull-requests: read`"
        ) from None
    if not found:
        raise PromptReviewError(
            f"no open pull request ends in {commit[:12]}. It was closed, or has a newer commit"
        )
    # A commit has one status, so of several the one into the default branch counts.
    return dict(max(found, key=lambda each: each["base"]["ref"] == get("GITHUB_REF_NAME")))
