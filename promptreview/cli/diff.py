import argparse
import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from promptreview.cli.terminal import say, say_all
from promptreview.cli.uncovered import warn_about_uncovered
from promptreview.client.git import Git
from promptreview.client.sources.finding import find_sources
from promptreview.client.sources.prompt_text import Checkout
from promptreview.client.tree_files import InMemory, commit_tree, work_tree
from promptreview.client.trees import FileReport, compare_paths, compare_trees, source_reports
from promptreview.compare.groups import Group, group_edits
from promptreview.compare.rules import check_masks
from promptreview.config import Workspace
from promptreview.errors import PromptReviewError
from promptreview.flaws.flaw import share
from promptreview.reporting.flaws import Told, places_of_causes, with_flaw_lines
from promptreview.reporting.overview import overview
from promptreview.reporting.runs import (
    Styled,
    finding_lines,
    group_as_json,
    listing,
)
from promptreview.reporting.sources import Source, card_comes_first, question_about
from promptreview.results import Results, ResultStore
from promptreview.sources.outcome import SourceCheck
from promptreview.wording import count, some_of


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("old", metavar="OLD", nargs="?", type=Path, help="the old file, folder or git revision")
    add("new", metavar="NEW", nargs="?", type=Path, help="the new one")
    add("--base", metavar="REV", help="compare the work tree with its merge base with REV")
    add("--json", action="store_true", help="print the findings as JSON")
    add("--all", action="store_true", help="list the findings of each fixture")
    add("--hidden", action="store_true", help="list the hidden differences too")
    parser.epilog = "With no paths, the fixtures of the work tree are compared with HEAD."


def run(options: argparse.Namespace) -> int:
    workspace = Workspace.find()
    check_masks(workspace.settings)
    base = _base(workspace, options)
    store = ResultStore(workspace.root)
    results = store.current(workspace.settings.is_fixture).results if base else Results()
    proposals = _proposals(workspace, results)
    reports, check = _compare(workspace, base, proposals, options)
    reports += source_reports(check, workspace.settings)
    found = group_edits({at: each.edits for at, each in enumerate(reports) if each.findings})
    sources = _sources(workspace, base, found, check) if base else [{} for _ in found]
    groups = [
        group_as_json(group.edits, len(group.members), own)
        | {"kinds": sorted({edit.usual.kind for edit in group.edits})}
        | {"paths": [reports[at].path for at in group.members]}
        for group, own in sorted(
            zip(found, sources, strict=True),
            key=lambda each: not card_comes_first(each[0].edits, each[1]),
        )
    ]
    in_short = overview(found, [each.tokens for each in reports]) if found else []
    in_short = with_flaw_lines(_flaws(reports, found, sources), in_short)
    if options.json:
        fixtures = [each.as_json() for each in reports]
        print(json.dumps({"fixtures": fixtures, "groups": groups, "overview": in_short}))
    else:
        by_fixture = [line for report in reports for line in _report_lines(report)]
        hint = [Styled("--all lists the findings of each fixture.")]
        say_all(listing(in_short, groups, by_fixture, hint, in_full=options.all or options.hidden))
        _say_totals(reports, listed=options.hidden)
        _say_of_tests(results, proposals)
    return int(any(report.findings for report in reports))


def _base(workspace: Workspace, options: argparse.Namespace) -> Git | None:
    """The commit that the work tree is compared with. None if OLD and NEW are given."""
    if options.old and (not options.new or options.base is not None):
        raise PromptReviewError(
            "give OLD and NEW, or no path at all. To compare with a branch: diff --base REV"
        )
    if options.old:
        return None
    git = Git(workspace.root)
    return git if options.base is None else _merge_base(git, options.base)


def _proposals(workspace: Workspace, results: Results) -> dict[str, bytes | None]:
    """What failed tests would write, as `upload` would send it."""
    found = ResultStore(workspace.root).proposals(results)
    return {path: data for path, data in found.items() if workspace.settings.is_fixture(path)}


def _say_of_tests(results: Results, proposals: dict[str, bytes | None]) -> None:
    if proposals:
        fixtures = count(len(proposals), "fixture")
        say(f"For {fixtures}, this shows what the last tests produced, which is not written yet.")
    by_reason: dict[str, list[str]] = defaultdict(list)
    for path, verdict in results.verdicts.items():
        if verdict.stopped or verdict.verdict == "error":
            by_reason[verdict.reason.partition("\n")[0]].append(path)
    for reason, paths in by_reason.items():
        say(f"{some_of(paths)}: {reason}", "pending")


def _compare(
    workspace: Workspace,
    base: Git | None,
    proposals: dict[str, bytes | None],
    options: argparse.Namespace,
) -> tuple[list[FileReport], SourceCheck]:
    settings, git, check = workspace.settings, Git(workspace.root), SourceCheck()
    if base is None and (revisions := _revisions(git, options.old, options.new)):
        old, new = (commit_tree(each, settings.is_fixture) for each in revisions)
        if not (old or new):
            raise PromptReviewError(
                "neither revision has fixtures. `promptreview init` looks for them"
            )
        return compare_trees(old, new, settings, keep_hidden=options.hidden), check
    if base is None:
        return compare_paths(options.old, options.new, settings, keep_hidden=options.hidden), check
    old, new = commit_tree(base, settings.is_fixture), work_tree(git, settings.is_fixture)
    new = {path: file for path, file in new.items() if path not in proposals}
    new |= {path: InMemory(data) for path, data in proposals.items() if data is not None}
    warn_about_uncovered(workspace)
    if settings.check_source:
        check = Checkout(git, settings, new, local=True).check(base.revision)
    if not (old or new or check.unshown):
        raise PromptReviewError(
            f"no fixtures found in {workspace.root}. `promptreview init` looks for them"
        )
    return compare_trees(old, new, settings, keep_hidden=options.hidden), check


def _revisions(git: Git, *sides: Path) -> list[Git]:
    """They are revisions if one of them is a commit's name and no file's."""
    missing = (each.as_posix() for each in sides if not each.exists())
    if not any(
        git.ask("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")
        for name in missing
    ):
        return []
    return [git.at(each.as_posix()) for each in sides]


def _merge_base(git: Git, revision: str) -> Git:
    if commit := git.ask("merge-base", "HEAD", git.at(revision).revision):
        return git.at(commit)
    raise PromptReviewError(
        f"HEAD and {revision} share no commit here. In a shallow clone, run: git fetch --unshallow"
    )


def _sources(
    workspace: Workspace, base: Git, groups: list[Group[int]], check: SourceCheck
) -> list[dict[int, Source]]:
    """For each group, by the position of the edit."""
    asked = {
        (number, position): question
        for number, group in enumerate(groups)
        for position, edit in enumerate(group.edits)
        if (question := question_about(edit, f"{number}.{position}"))
    }
    git, questions = Git(workspace.root), list(asked.values())
    found = find_sources(
        git, workspace.settings, base.revision, questions, check.unshown, local=True
    )
    sources: list[dict[int, Source]] = [{} for _ in groups]
    for (number, position), question in asked.items():
        if question.id in found:
            sources[number][position] = found[question.id]
    return sources


def _flaws(
    reports: list[FileReport], groups: list[Group[int]], sources: list[dict[int, Source]]
) -> list[Told]:
    flaws = share((report.path, flaw) for report in reports for flaw in report.flaws)
    return [
        Told(each.flaw, len(each.places), sources[place[0]].get(place[1]) if place else None)
        for each, place in zip(flaws, places_of_causes(flaws, groups), strict=True)
    ]


def _report_lines(report: FileReport) -> Iterator[Styled]:
    if not (report.findings or report.hidden or report.old_path):
        return
    yield Styled(report.path + (f" (was {report.old_path})" if report.old_path else ""), "bold")
    yield from finding_lines(report.findings)
    for hidden in report.hidden:
        values = f": {hidden.old[:100]} → {hidden.new[:100]}" if hidden.old or hidden.new else ""
        yield Styled(f"  hidden  {hidden.where} ({hidden.reason}){values}", "info")
    yield Styled()


def _say_totals(reports: list[FileReport], *, listed: bool) -> None:
    findings = sum(len(report.findings) for report in reports)
    noun = "file" if any(report.kind == "source" for report in reports) else "fixture"
    fixtures = count(len({report.path for report in reports if report.findings}), noun)
    total = f"{count(findings, 'finding')} in {fixtures}" if findings else "No findings"
    if hidden := sum(report.hidden_count for report in reports):
        total += f"; {count(hidden, 'difference')} hidden" + ("" if listed else " (see --hidden)")
    say(total, "pending" if findings else "passed")
