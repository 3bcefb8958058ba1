"""Which commit this is and why it is being tested, from git or the forge's CI."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from promptreview import limits
from promptreview.client.git import Git
from promptreview.wording import shorten


@dataclass(frozen=True)
class Context:
    """The fields of an upload that describe the run."""

    commit: str
    title: str = ""
    description: str = ""
    branch: str = ""
    event: str = "local"
    head_commit: str = ""
    target_branch: str = ""
    default_branch: str = ""
    pull_request: int | None = None
    actor: str = ""
    # Each with its `names`, and perhaps its `id` at the forge.
    authors: tuple[dict[str, object], ...] = ()
    pipeline_id: int | None = None
    attempt: int = 1
    job: str = ""
    commit_url: str = ""
    pull_request_url: str = ""
    build_url: str = ""

    @property
    def is_on_target(self) -> bool:
        return self.event == "push" and self.branch == self.target_branch


def is_in_ci(environment: Mapping[str, str]) -> bool:
    """Stricter than `results.is_ci`, since taking a laptop for CI would land its commit."""
    names = ("CI", "GITHUB_ACTIONS", "GITLAB_CI")
    return any(environment.get(name, "").lower() in ("true", "1") for name in names)


def detect(git: Git, environment: Mapping[str, str]) -> Context:
    context = Context(*git.head())
    if environment.get("GITHUB_ACTIONS") == "true":
        context = _github(context, environment)
        # This event checks out the base by default, which says nothing about the request.
        on_base = environment.get("GITHUB_EVENT_NAME") == "pull_request_target"
        if on_base and not _tests_head(git, context):
            context = replace(context, event="local", head_commit="")
    elif environment.get("GITLAB_CI") == "true":
        context = _gitlab(context, environment)
    else:
        branch = git.ask("symbolic-ref", "--quiet", "HEAD").removeprefix("refs/heads/")
        event = "push" if is_in_ci(environment) and branch else "local"
        # A CI machine's own address says nothing about who made the commit.
        author = ("log", "-1", "--no-show-signature", "--format=%ae", git.revision, "--")
        actor = git.ask(*author) if is_in_ci(environment) else git.ask("config", "user.email")
        context = replace(context, branch=branch, event=event, actor=actor)
    default_branch = context.default_branch or _default_branch(git)
    return replace(
        context,
        description=shorten(context.description, limits.DESCRIPTION_CHARS),
        branch=context.branch or "(detached)",
        default_branch=default_branch,
        target_branch=context.target_branch or default_branch,
    )


def detect_for_commit(git: Git, environment: Mapping[str, str], name: str) -> Context:
    """For `upload --commit NAME`. That commit is never taken for the one that CI checked out."""
    context = detect(git, environment)
    started_by = _event(environment).get("workflow_run") or {}
    if started_by.get("event") == "pull_request" and started_by["head_sha"] == context.commit:
        # Imported late, because few uploads need it.
        from promptreview.client.fork_requests import pull_request_of

        return _pull_request(context, pull_request_of(started_by, environment), environment)
    is_checked_out = context.commit == git.ask("rev-parse", "HEAD")
    if is_checked_out or (context.head_commit and _tests_head(git, context)):
        return context
    return replace(
        context, event="local", branch=name, head_commit="", pull_request=None, pull_request_url=""
    )


def _event(environment: Mapping[str, str]) -> dict[str, Any]:
    file = Path(environment.get("GITHUB_EVENT_PATH", ""))
    return dict(json.loads(file.read_bytes())) if file.is_file() else {}


def _is_gitea(environment: Mapping[str, str]) -> bool:
    return "true" in (environment.get("GITEA_ACTIONS"), environment.get("FORGEJO_ACTIONS"))


def _site(environment: Mapping[str, str]) -> str:
    server = environment.get("GITHUB_SERVER_URL", "https://github.com").rstrip("/")
    return f"{server}/{environment.get('GITHUB_REPOSITORY', '')}"


def _pull_request(
    context: Context, request: dict[str, Any], environment: Mapping[str, str]
) -> Context:
    forge, route = ("gitea", "pulls") if _is_gitea(environment) else ("github", "pull")
    number, head, user = request.get("number"), request.get("head", {}), request.get("user") or {}
    return replace(
        context,
        event="pull_request",
        title=request.get("title") or context.title,
        description=shorten(request.get("body") or "", limits.DESCRIPTION_CHARS),
        branch=environment.get("GITHUB_HEAD_REF") or head.get("ref", ""),
        target_branch=environment.get("GITHUB_BASE_REF") or request.get("base", {}).get("ref", ""),
        head_commit=head.get("sha", ""),
        authors=({"names": [user["login"]], "id": f"{forge}:{user['id']}"},)
        if "id" in user
        else (),
        pull_request=number,
        pull_request_url=f"{_site(environment)}/{route}/{number}" if number else "",
    )


def _github(context: Context, environment: Mapping[str, str]) -> Context:
    """Gitea's and Forgejo's jobs have the same variables and events."""
    get, payload, site = environment.get, _event(environment), _site(environment)
    name = get("GITHUB_EVENT_NAME", "")
    build = get("GITHUB_RUN_NUMBER" if _is_gitea(environment) else "GITHUB_RUN_ID", "")
    ref = get("GITHUB_REF") or get("GITHUB_REF_NAME", "")
    context = replace(
        context,
        branch=ref.removeprefix("refs/heads/").removeprefix("refs/"),
        default_branch=payload.get("repository", {}).get("default_branch", ""),
        actor=get("GITHUB_ACTOR", ""),
        pipeline_id=_number(get("GITHUB_RUN_ID")),
        attempt=_number(get("GITHUB_RUN_ATTEMPT")) or 1,
        commit_url=f"{site}/commit/{context.commit}",
        build_url=f"{site}/actions/runs/{build}",
    )
    if name.startswith("pull_request"):
        request = {"number": payload.get("number")} | payload.get("pull_request", {})
        return _pull_request(context, request, environment)
    if name == "merge_group":
        target = payload.get("merge_group", {}).get("base_ref", "").removeprefix("refs/heads/")
        return replace(context, event="merge_queue", target_branch=target)
    if name == "schedule":
        return replace(context, event="schedule", default_branch=context.branch)
    # A workflow may check out any ref while GITHUB_REF still names the default branch.
    pushed = (
        name in ("push", "workflow_dispatch")
        and get("GITHUB_SHA", context.commit) == context.commit
    )
    return replace(context, event="push" if pushed else "local")


def _gitlab(context: Context, environment: Mapping[str, str]) -> Context:
    get = environment.get
    site, tag = get("CI_PROJECT_URL", ""), get("CI_COMMIT_TAG")
    context = replace(
        context,
        branch=f"tags/{tag}" if tag else get("CI_COMMIT_REF_NAME") or get("CI_COMMIT_BRANCH", ""),
        default_branch=get("CI_DEFAULT_BRANCH", ""),
        actor=get("GITLAB_USER_LOGIN", ""),
        pipeline_id=_number(get("CI_PIPELINE_ID")),
        # A retry has a higher id and the same name. The legs of a matrix differ in both.
        attempt=_number(get("CI_JOB_ID")) or 1,
        job=" ".join(get("CI_JOB_NAME", "").split())[:255],
        commit_url=site and f"{site}/-/commit/{context.commit}",
        build_url=get("CI_PIPELINE_URL", ""),
    )
    if number := _number(get("CI_MERGE_REQUEST_IID")):
        in_train = get("CI_MERGE_REQUEST_EVENT_TYPE") == "merge_train"
        target_site = get("CI_MERGE_REQUEST_PROJECT_URL", site)
        return replace(
            context,
            event="merge_queue" if in_train else "pull_request",
            title=get("CI_MERGE_REQUEST_TITLE") or context.title,
            description=get("CI_MERGE_REQUEST_DESCRIPTION", ""),
            branch=get("CI_MERGE_REQUEST_SOURCE_BRANCH_NAME", context.branch),
            target_branch=get("CI_MERGE_REQUEST_TARGET_BRANCH_NAME", ""),
            head_commit=get("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA", ""),
            pull_request=number,
            pull_request_url=target_site and f"{target_site}/-/merge_requests/{number}",
        )
    source = get("CI_PIPELINE_SOURCE", "push")
    if source in ("schedule", "external_pull_request_event"):
        return replace(context, event="schedule" if source == "schedule" else "pull_request")
    pushed = get("CI_COMMIT_SHA", context.commit) == context.commit
    return replace(context, event="push" if pushed else "local")


def _default_branch(git: Git) -> str:
    if remote_head := git.ask("symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"):
        return remote_head.removeprefix("refs/remotes/origin/")
    usual = [
        f"refs/{place}/{name}"
        for name in ("main", "master", "trunk")
        for place in ("remotes/origin", "heads")
    ]
    present = git.ask("for-each-ref", "--format=%(refname)", *usual).split()
    return next((ref.rpartition("/")[2] for ref in usual if ref in present), "")


def _number(text: str | None) -> int | None:
    return int(text) if text and text.isdecimal() else None


def _tests_head(git: Git, context: Context) -> bool:
    headers = git.ask("cat-file", "commit", git.revision).partition("\n\n")[0].splitlines()
    return context.head_commit == context.commit or f"parent {context.head_commit}" in headers
