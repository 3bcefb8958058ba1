"""Posting a run, and waiting for its decision."""

import sys
import time
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from promptreview.client.ancestry import ancestry_of
from promptreview.client.api import ContentMissingError, OtherBaseError, Server, ServerError
from promptreview.client.authors import authors
from promptreview.client.ci import Context
from promptreview.client.fork_point import fork_point
from promptreview.client.manifest import Manifest
from promptreview.client.sources.sending import SourceReport
from promptreview.stored import from_stored

# For missing content, for another base, and for either changing between question and answer.
_ROUNDS = 5
_POLL_SECONDS = 2


def post_run(
    server: Server,
    manifest: Manifest,
    context: Context,
    extras: dict[str, Any],
    progress: Callable[[int, int], None],
) -> dict[str, Any]:
    git, settings = manifest.git, manifest.workspace.settings
    ancestry = ancestry_of(git, context)
    payload = {key: value for key, value in (asdict(context) | extras).items() if value} | {
        "ancestors": ancestry.commits,
        "authors": authors(git, context, ancestry.start),
        "merge_base": None
        if context.event == "local"
        else fork_point(git, ancestry.start, settings),
        "settings": settings.as_json(),
    }
    source = SourceReport(manifest, context)
    payload |= source.since_the_likely_base(ancestry)
    for _ in range(_ROUNDS):
        try:
            run = _checked(server.post("runs", payload | manifest.as_json()))
        except OtherBaseError as other:
            payload |= source.since(other.commit)
        except ContentMissingError as missing:
            # Imported late: an upload that changes nothing needs no parser.
            from promptreview.client.transfer import send_missing

            wanted = [content for content in manifest.contents if content.name in missing.names]
            send_missing(server, manifest.workspace, wanted, progress)
            payload |= source.coverage
        else:
            return _explained(server, manifest, context, run, source) if run["questions"] else run
    raise ServerError("the server keeps asking for content that it was sent")


def _explained(
    server: Server, manifest: Manifest, context: Context, run: dict[str, Any], source: SourceReport
) -> dict[str, Any]:
    """The run, after the server was told which source lines its edits come from."""
    from promptreview.client.sources.finding import find_sources
    from promptreview.reporting.sources import Question

    questions = [from_stored(Question, each) for each in run["questions"]]
    settings, local = manifest.workspace.settings, context.event == "local"
    try:
        found = find_sources(
            manifest.git, settings, run["base"], questions, source.check.unshown, local=local
        )
        sources = [{"id": name} | each.as_json() for name, each in found.items()]
        route = f"runs/{run['id']}/sources"
        return _checked(server.post(route, {"sources": sources})) if sources else run
    except (ServerError, OSError) as error:
        # It is only advice, so it never changes the exit status.
        print(f"promptreview: the edits' source lines were not sent: {error}", file=sys.stderr)
        return run


def wait_for_decision(server: Server, run: dict[str, Any], seconds: float) -> dict[str, Any]:
    return wait_while(lambda run: run["waiting"], server, run, seconds)


def wait_while(
    condition: Callable[[dict[str, Any]], bool], server: Server, run: dict[str, Any], seconds: float
) -> dict[str, Any]:
    deadline = time.monotonic() + seconds
    while condition(run) and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
        run = _checked(server.get(f"runs/{run['id']}"))
    return run


def _checked(answer: Any) -> dict[str, Any]:
    if not isinstance(answer, dict) or "gate" not in answer:
        raise ServerError("the answer has no gate; is PROMPTREVIEW_URL the dashboard's address?")
    return answer
