import argparse
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from promptreview import credentials, formats, hygiene
from promptreview.cli import replay
from promptreview.cli.terminal import say, say_findings
from promptreview.cli.uncovered import warn_about_unmatched
from promptreview.client.git import Git
from promptreview.client.sources.prompt_text import coverage_of
from promptreview.compare.findings import Finding
from promptreview.compare.kinds import Kind
from promptreview.config import Workspace
from promptreview.errors import PromptReviewError
from promptreview.files import read_fixture, walk
from promptreview.formats.documents import Captured, Cassette, Document, Prompt, Unreadable
from promptreview.recording.audit import blind_spots
from promptreview.recording.audit.deleted_tests import fixtures_of_deleted_tests
from promptreview.recording.audit.vcr_matchers import BodyMatching
from promptreview.recording.record.builders import function_in
from promptreview.recording.replay.replayer import is_recording
from promptreview.results import Results, ResultStore
from promptreview.sources.outcome import HOW_TO_PIN
from promptreview.wording import count

_FILES_SHOWN = 3
_BLIND_SPOTS_SHOWN = 10


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", metavar="PATH", nargs="*", type=Path, help="only these files or folders"
    )
    parser.add_argument("--all", action="store_true", help="list every place that advice is about")
    parser.epilog = (
        "Exits with 1 for a secret, an unreadable file or a failed replay. Advice never fails."
    )


def run(options: argparse.Namespace) -> int:
    workspace = Workspace.find()
    warn_about_unmatched(workspace.settings, walk(workspace.root))
    files = list(workspace.fixture_files(options.paths))
    if not files and not workspace.settings.builders:
        raise PromptReviewError(f"no fixtures found in {workspace.root}")
    store = ResultStore(workspace.root)
    documents, urgent = _read(workspace, files)
    _say_hygiene(_hygiene(workspace, documents, store.load()), in_full=options.all)
    _say_prompt_coverage(workspace, in_full=options.all)
    recordings = [file for file in files if is_recording(file, workspace)]
    status = 0
    if recordings or workspace.settings.builders:
        results = replay.replay_all(workspace, recordings)
        assert results.coverage is not None
        _say_exits(results.coverage)
        advice = list(_advice(workspace, results.coverage, documents))
        _say_blind_spots(advice, in_full=options.all)
        results.advice = [
            {"kind": each.kind, "where": each.where, "message": each.message}
            for each in advice[:1000]
        ]
        store.save(results)
        status = replay.conclude(results)
    say(
        f"{count(len(files), 'file')} checked; {count(urgent, 'urgent finding')}",
        "failed" if urgent else "passed",
    )
    return int(bool(status or urgent))


def _read(workspace: Workspace, files: list[Path]) -> tuple[dict[str, Document], int]:
    """Says every urgent finding, and returns how many there are."""
    documents, urgent = {}, 0
    for file in files:
        path, data = workspace.name(file), read_fixture(file)
        document = formats.read(data, path)
        secrets = credentials.find(path, data, document, workspace.settings)
        documents[path] = document = credentials.blank(document, secrets)
        findings = [Finding.of(Kind.SECRET, each.where, each.remedy) for each in secrets]
        if isinstance(document, Unreadable):
            findings.append(
                Finding.of(Kind.UNREADABLE, f"line {document.line or 1}", document.cause)
            )
        urgent += len(findings)
        if findings:
            say(path, "bold")
            say_findings(findings)
            say()
    return documents, urgent


def _hygiene(
    workspace: Workspace, documents: dict[str, Document], tests: Results
) -> Iterator[tuple[str, Finding]]:
    churn = Git(workspace.root).changes_per_file(hygiene.CHRONIC_DAYS)
    in_source = BodyMatching(workspace.root)
    pinned = {
        path: each.test
        for path, each in documents.items()
        if isinstance(each, Captured) and each.test
    }
    for path in fixtures_of_deleted_tests(workspace, pinned):
        yield (
            path,
            Finding.of(Kind.TEST_GONE, pinned[path], "the test is gone, so delete its fixture"),
        )
    for path, document in documents.items():
        findings = list(hygiene.advice_on(document))
        if (path in tests.opened and tests.opened[path].matches_body) or in_source.covers(path):
            findings = [each for each in findings if each.kind != Kind.BODY_NOT_MATCHED]
        if unplayed := [n for n, was in enumerate(tests.played.get(path, []), 1) if not was]:
            findings.append(hygiene.unplayed(unplayed))
        if (since := hygiene.recorded_at(document)) and (
            stale := hygiene.stale(since, workspace.settings.stale_after_days)
        ):
            findings.append(stale)
        if churn[path] >= hygiene.CHRONIC_COMMITS:
            findings.append(hygiene.chronic(churn[path]))
        yield from ((path, each) for each in findings)


def _say_hygiene(found: Iterable[tuple[str, Finding]], *, in_full: bool) -> None:
    places: dict[tuple[str, str, str], dict[str, list[str]]] = defaultdict(dict)
    for path, each in found:
        places[each.severity, each.kind, each.message].setdefault(path, []).append(each.where)
    if not places:
        return
    say("Fixture hygiene (advice)", "bold")
    for (severity, kind, message), files in places.items():
        say(f"  {severity:<6}  {kind}  {count(len(files), 'fixture')}: {message}", severity)
        shown = list(files)[: None if in_full else _FILES_SHOWN]
        for path in shown:
            say(f"          {path} ({'; '.join(files[path])})")
        _say_the_rest(len(files) - len(shown))
    say()


def _say_blind_spots(advice: list[Finding], *, in_full: bool) -> None:
    if not advice:
        return
    say("What the recorder cannot see (advice)", "bold")
    for kind in dict.fromkeys(each.kind for each in advice):
        findings = [each for each in advice if each.kind == kind]
        shown = findings[: None if in_full else _BLIND_SPOTS_SHOWN]
        say_findings(shown)
        _say_the_rest(len(findings) - len(shown))
    say()


def _say_prompt_coverage(workspace: Workspace, *, in_full: bool) -> None:
    if not (coverage := coverage_of(workspace.root, workspace.settings)) or not coverage.total:
        return
    say(coverage.sentence, "bold")
    shown = coverage.unpinned[: None if in_full else _BLIND_SPOTS_SHOWN]
    for each in shown:
        say(
            f"  {count(each.size, 'character')} in no fixture: {each.path}:{each.line} {each.name}",
            "review",
        )
    _say_the_rest(len(coverage.unpinned) - len(shown))
    if shown:
        say(HOW_TO_PIN)
    say()


def _say_the_rest(number: int) -> None:
    if number:
        say(f"          and {number:,} more; --all lists them")


def _say_exits(coverage: dict[str, Any]) -> None:
    for builder in coverage["builders"]:
        missed = [each for each in builder["exits"] if not each["recorded"]]
        total = len(builder["exits"])
        say(f"{builder['name']}: {total - len(missed)} of {count(total, 'exit')} recorded", "bold")
        for each in missed:
            say(f"  not recorded: {builder['file']}:{each['line']}  {each['source']}", "review")
        say()


def _advice(
    workspace: Workspace, coverage: dict[str, Any], documents: dict[str, Document]
) -> Iterator[Finding]:
    prompts = {
        path: each for path, each in documents.items() if isinstance(each, Prompt) and each.builder
    }
    names = {function_in(builder["name"]) for builder in coverage["builders"]}
    yield from blind_spots.in_code(workspace.root, names)
    yield from blind_spots.identical_shapes(prompts)
    yield from blind_spots.unaccounted_text(
        prompts, {path: each for path, each in documents.items() if isinstance(each, Cassette)}
    )
