"""The commits among which the server looks for a run's base."""

from contextlib import suppress
from typing import NamedTuple

from promptreview import limits
from promptreview.client.ci import Context
from promptreview.client.git import Git, GitError
from promptreview.errors import PromptReviewError

_HOW_TO_DEEPEN = (
    "Fetch the history in the checkout step. GitHub Actions: `fetch-depth: 0` under "
    'actions/checkout. GitLab CI: `GIT_DEPTH: "0"` under variables.'
)


class Ancestry(NamedTuple):
    # Where the commit's branch left its target. On the target, that is the commit itself.
    start: str
    # From there backwards, no parent before its children. A push lists its branch's own commits
    # first, since it may be compared with the push before.
    commits: list[str]


def ancestry_of(git: Git, context: Context) -> Ancestry:
    target = context.target_branch
    on_target = context.is_on_target
    if git.ask("rev-parse", "--is-shallow-repository") == "true":
        _deepen(git, context.commit, "" if on_target else target)
    if on_target:
        return Ancestry(git.revision, _list_commits(git, git.revision)[1:])
    start = _merge_base(git, context) if target else git.revision
    own = _list_commits(git, f"{start}..{git.revision}")[1:] if context.event == "push" else []
    return Ancestry(start, own + _list_commits(git, start))


def _list_commits(git: Git, which: str) -> list[str]:
    return git.ask("rev-list", "--date-order", f"--max-count={limits.ANCESTORS}", which).split()


def _refspec(branch: str) -> str:
    return f"+refs/heads/{branch}:refs/remotes/origin/{branch}"


def _deepen(git: Git, commit: str, target: str) -> None:
    refs = [_refspec(target)] if target else []
    try:
        git.run("fetch", "--no-tags", f"--depth={limits.ANCESTORS}", "origin", commit, *refs)
    except GitError:
        try:
            # Not every server hands out a commit by its id.
            git.run("fetch", "--no-tags", f"--deepen={limits.ANCESTORS}", "origin", *refs)
        except GitError as error:
            message = f"this clone is shallow and cannot be deepened ({error}). {_HOW_TO_DEEPEN}"
            raise PromptReviewError(message) from None


def _merge_base(git: Git, context: Context) -> str:
    target = context.target_branch
    remote = f"refs/remotes/origin/{target}"
    if base := git.ask("merge-base", git.revision, remote):
        return base
    if context.event != "local":
        with suppress(GitError):
            git.run("fetch", "--no-tags", "origin", _refspec(target))
    # With no such branch here, the server still finds the nearest run among the ancestors.
    return (
        git.ask("merge-base", git.revision, remote)
        or git.ask("merge-base", git.revision, f"refs/heads/{target}")
        or git.revision
    )
