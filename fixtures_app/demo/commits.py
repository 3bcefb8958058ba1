"""Loads a repository's last commits that touched fixtures. It only reads, and only from git.

Each commit gets a project of its own. To be shown beside its parent, it needs the parent's
content approved, and in one project that would approve the commit before it.
One more project has them all landed in order, for its Prompts page.
"""

from collections.abc import Callable
from dataclasses import asdict, replace
from datetime import datetime
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from fixtures_app.background import new_files
from fixtures_app.content import store
from fixtures_app.demo.loading import join_as_author
from fixtures_app.ingest.schema import Upload
from fixtures_app.ingest.sources import questions_about, save_sources
from fixtures_app.ingest.uploads import receive
from fixtures_app.models import Change, Project, Run
from fixtures_app.review import decisions
from promptreview import limits
from promptreview.client import ci
from promptreview.client.git import Git
from promptreview.client.manifest import Manifest
from promptreview.client.sources.finding import find_sources
from promptreview.client.sources.prompt_text import Checkout
from promptreview.client.starting.history import Commit, commits_touching
from promptreview.client.starting.survey import survey
from promptreview.client.transfer import store_missing
from promptreview.client.tree_files import commit_tree
from promptreview.compare.rules import check_masks
from promptreview.compare.text.invisible import printable
from promptreview.config import Settings, Workspace
from promptreview.errors import PromptReviewError
from promptreview.sources.outcome import SourceCheck
from promptreview.wording import count, shorten

_COMMITS = 5


class History(NamedTuple):
    commits: list[Commit]
    settings: Settings
    default_branch: str


def read_history(folder: Path) -> History:
    workspace = Workspace.find(folder)
    check_masks(workspace.settings)
    git = Git(workspace.root).at("HEAD")
    found = survey(commit_tree(git, lambda _: True), workspace.settings)
    settings = found.added_to(workspace.settings)
    commits = list(islice(commits_touching(git, settings.is_fixture), _COMMITS))
    if not commits:
        raise PromptReviewError(f"no commit in {workspace.root} has recordings or prompt snapshots")
    return History(commits, settings, ci.detect(git, {}).default_branch or "main")


def load_commits(history: History, say: Callable[[str], None]) -> None:
    commits, settings, branch = history
    say(f"Loading {count(len(commits), 'commit')} that touched fixtures, newest first…")
    for number, commit in enumerate(commits, 1):
        commit_id, title, _ = commit.git.head()
        say(printable(f"  {commit_id[:8]} {title}"))
        if Project.objects.filter(slug=commit_id[:12]).exists():
            continue
        name = shorten(f"{number}. {title}", 100)
        project = Project.objects.create(name=name, slug=commit_id[:12], default_branch=branch)
        _load(project, commit, settings)
    slug = f"history-{commits[0].git.revision[:12]}"
    if commits[1:] and not Project.objects.filter(slug=slug).exists():
        name = shorten(f"History of {branch}", 100)
        _land(
            Project.objects.create(name=name, slug=slug, default_branch=branch), commits, settings
        )


def _land(project: Project, commits: list[Commit], settings: Settings) -> None:
    author, ancestors = join_as_author(project), list[str]()
    for commit in commits:
        settings = _with_moved(commit, settings)
    # Each follows its parent, so that it is known to be the one commit that made its change.
    line = {git.revision: git for it in commits[::-1] for git in (it.parent, it.git) if git}
    for git in line.values():
        actor, _, day = git.ask("log", "-1", "--format=%an%n%cI", git.revision, "--").rpartition(
            "\n"
        )
        facts = {"ancestors": ancestors, "actor": shorten(printable(actor), 100)}
        run = _upload(project, git, settings, branch=project.default_branch, **facts)
        project.runs.filter(pk=run.pk).update(created_at=datetime.fromisoformat(day))
        ancestors = [run.commit]
        while new_files.read_some(project.pk):
            pass
        if decisions.offers_baseline(project, run):
            decisions.accept_baseline(project, author, run.pk, run.manifest)
        for change in Change.objects.filter(sets__in=run.set_ids, final=False, unavailable=False):
            decisions.approve(project, author, change.pk, "Loaded from git by the demo.")
        project.refresh_from_db()
    project.memberships.filter(user=author).delete()


def _with_moved(commit: Commit, settings: Settings) -> Settings:
    """The commit may have moved recordings out of a folder that has since gone."""
    if commit.parent is None:
        return settings
    found = survey(commit_tree(commit.parent, commit.paths.__contains__), settings)
    moved = tuple(path for path in found.recordings if not settings.is_fixture(path))
    return replace(found, fixtures=moved).added_to(settings)


def _load(project: Project, commit: Commit, settings: Settings) -> None:
    ancestors, check, source = [], SourceCheck(), None
    if commit.parent:
        settings = _with_moved(commit, settings)
        base = _upload(project, commit.parent, settings, branch=project.default_branch)
        if decisions.offers_baseline(project, base):
            while new_files.read_some(project.pk):
                pass
            author = join_as_author(project)
            decisions.accept_baseline(project, author, base.pk, base.manifest)
            project.memberships.filter(user=author).delete()
            project.refresh_from_db()
        ancestors = [base.commit]
        if settings.check_source:
            fixtures = commit_tree(commit.git, settings.is_fixture)
            check = Checkout(commit.git, settings, fixtures, local=False).check(base.commit)
            source = asdict(check) | {"base": base.commit}
    run = _upload(
        project, commit.git, settings, branch="review", ancestors=ancestors, source=source
    )
    parent, questions = next(iter(ancestors), None), questions_about(run)
    save_sources(
        project,
        run.pk,
        find_sources(commit.git, settings, parent, questions, check.unshown, local=False),
    )


def _upload(project: Project, git: Git, settings: Settings, **facts: Any) -> Run:
    manifest = Manifest(Workspace(git.root, settings), git)
    stored = store.by_git_oid(project, {entry.oid for entry in manifest.committed.values()})
    wanted = [content for content in manifest.contents if content.name not in stored]
    store_missing(partial(store.put, project), manifest.workspace, wanted)
    commit, title, body = git.head()
    upload = Upload.model_validate(
        facts
        | {
            "commit": commit,
            "title": shorten(printable(title), 300),
            "description": shorten(body, limits.DESCRIPTION_CHARS),
            "settings": settings.as_json(),
        }
        | manifest.as_json()
    )
    return receive(project, upload)
