"""Comparing what a test sent with its fixture."""

import json
import re
import shlex
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import cast

from promptreview import formats
from promptreview.compare.findings import Finding
from promptreview.compare.http.cassettes import compare_cassettes
from promptreview.compare.kinds import SEVERITIES, Trait, has_trait
from promptreview.compare.result import Comparison
from promptreview.compare.rules import Rules
from promptreview.config import Settings, Workspace
from promptreview.errors import FormatError, PromptReviewError
from promptreview.files import check_size, read_fixture
from promptreview.formats.conflicts import first_conflict
from promptreview.formats.documents import (
    Captured,
    Document,
    Json,
    Request,
    Unreadable,
)
from promptreview.hashing import sha256
from promptreview.recording.capture.collected import Collected
from promptreview.recording.capture.mask_hints import masks_to_paste
from promptreview.recording.capture.stops import Stop
from promptreview.recording.capture.writing import (
    capture_bytes,
    entries_of,
    repeats,
    with_unreached,
)
from promptreview.recording.record.lanes import keep_machine_text
from promptreview.recording.record.scrubbing import Scrubber
from promptreview.reporting.describe import describe
from promptreview.results import DELETION, ResultStore, Verdict, is_ci
from promptreview.user_files import RefusedError, change_file
from promptreview.wording import count

_MOST_FINDINGS = 5
_WORD = re.compile(rb"[\w\x80-\xff]+")


@dataclass
class Checked:
    path: str
    verdict: Verdict | None = None
    # Why the test fails.
    lines: list[str] = field(default_factory=list)
    written: bool = False


class Checker:
    def __init__(self, workspace: Workspace, *, update: bool) -> None:
        self._workspace, self._update = workspace, update
        self._scrubber = Scrubber.for_this_machine(workspace.root)
        self._store = ResultStore(workspace.root)

    def check(self, collected: Collected, rerun: str) -> Checked:
        """`rerun` names the test for pytest's command line."""
        path, recorded = self._recorded(collected)
        if recorded is None and not collected.requests:
            return Checked(path)
        tested = sha256(recorded or b"")
        try:
            fresh, lines = self._compare(collected, path, recorded, update=self._update)
        except PromptReviewError as error:
            return Checked(path, Verdict("error", tested, str(error)), [f"{path}: {error}"])
        if not lines:
            return Checked(path, Verdict("matched", tested))
        if self._update or (recorded is None and not is_ci()):
            return self._write(path, recorded, fresh)
        candidate = DELETION if fresh is None else self._store.save_candidate(fresh)
        update = f"`pytest --promptreview-update {shlex.quote(rerun)}`"
        lines.append(
            f"Next: resolve the conflicts in your code, then run {update}."
            if first_conflict(recorded or b"")
            else f"Next: if this is intended, run {update} and commit. "
            "Or run `promptreview upload` to review it first."
        )
        return Checked(path, Verdict("differed", tested, candidate=candidate), lines)

    def check_so_far(self, collected: Collected, stop: Stop) -> Checked:
        """A changed prompt may be what stopped the test, so what it sent is there to review."""
        path, recorded = self._recorded(collected)
        tested = sha256(recorded or b"")
        checked = Checked(path, Verdict("error", tested, stop.reason) if recorded else None)
        if not collected.requests:
            return checked
        try:
            fresh, lines = self._compare(
                collected, path, recorded, update=self._update, is_whole=False
            )
        except PromptReviewError as error:
            return replace(checked, lines=[f"{path}: {error}"])
        if not (fresh and lines):
            return checked
        if self._update:
            if not (written := self._write(path, recorded, fresh)).written:
                return written
            verdict = Verdict("error", sha256(fresh), stop.reason)
            return Checked(path, verdict, [f"wrote the requests so far to {path}"], written=True)
        candidate = self._store.save_candidate(fresh)
        verdict = Verdict("differed", tested, stop.reason, candidate, stopped=True)
        shown = "`promptreview diff` shows the new request, and `upload` sends it for review."
        return Checked(path, verdict, [*(lines if recorded else ()), shown])

    def leave_alone(self, collected: Collected, *, skipped: bool) -> Checked:
        """A test that stopped early sent only some of its requests, so nothing is written."""
        path, recorded = self._recorded(collected)
        if recorded is None:
            return Checked(path)
        if skipped:
            return self.skipped(path)
        checked = Checked(path, Verdict("error", sha256(recorded), "its test failed"))
        with suppress(PromptReviewError):
            if collected.requests:
                _, lines = self._compare(collected, path, recorded, update=False, is_whole=False)
                if lines and self._update:
                    lines.append(f"{path} was not updated, because the test failed")
                checked.lines = lines
        return checked

    def skipped(self, path: str) -> Checked:
        tested = sha256(read_fixture(self._workspace.root / path))
        return Checked(path, Verdict("skipped", tested, "its test was skipped"))

    def _recorded(self, collected: Collected) -> tuple[str, bytes | None]:
        path = collected.path_in(self._workspace.settings.record_to)
        file = self._workspace.root / path
        return path, read_fixture(file) if file.is_file() else None

    def _compare(
        self,
        collected: Collected,
        path: str,
        recorded: bytes | None,
        *,
        update: bool,
        is_whole: bool = True,
    ) -> tuple[bytes | None, list[str]]:
        """The fixture as it should be now, and how it differs."""
        settings = self._workspace.settings
        if not settings.is_fixture(path):
            raise PromptReviewError(
                "`upload` would not send it. Add the folder `record_to` to the setting `fixtures`"
            )
        if not collected.requests:
            return None, [
                f"{collected.owner} no longer sends a request to a model, but {path} has some"
            ]
        if recorded and not update and repeats(collected, recorded, self._scrubber):
            return recorded, []
        head = {"test" if collected.is_test else "shared_fixture": collected.owner}
        entries = entries_of(collected, self._scrubber)
        fresh = capture_bytes(head, entries)
        check_size("the recording", len(fresh))
        if recorded is None:
            return fresh, [f"{path} is missing, and in CI it is not written"]
        if recorded == fresh:
            return fresh, []
        old, new = formats.read(recorded, path), formats.read(fresh, path)
        if not isinstance(new, Captured):
            raise PromptReviewError(f"the requests cannot be recorded: {_cause(new)}")
        if not isinstance(old, Captured):
            return fresh, [f"{path} is unreadable: {_cause(old)}"]
        if not is_whole:
            entries = with_unreached(entries, recorded, old, new)
            new = cast(Captured, formats.read(fresh := capture_bytes(head, entries), path))
        findings = _findings(old, new, settings)
        # Lanes alone fail no test: a cached function marks its lane only in the first test.
        if not findings or not (update or _findings(_unmarked(old), _unmarked(new), settings)):
            return fresh, []
        bodies = [each.request.body.value for each in old.interactions]
        lines = [f"the requests differ from {path}", *_finding_lines(findings)]
        if not update and (masks := masks_to_paste(settings, partial(_findings, old, new))):
            lines += ["Only an id or a time differs. To hide it, put this into the settings:"]
            lines += [f"    {mask}" for mask in masks]
        words = _WORD.findall(recorded), _WORD.findall(fresh)
        if words[0] != words[1] and sorted(words[0]) == sorted(words[1]):
            lines.append(
                "Only an order differs. If it comes from a set, it differs in each run: "
                "sort that set, or run the tests with PYTHONHASHSEED=0"
            )
        return capture_bytes(head, keep_machine_text(bodies, entries)), lines

    def _write(self, path: str, recorded: bytes | None, fresh: bytes | None) -> Checked:
        root = self._workspace.root
        try:
            change_file(root / path, fresh, expected=recorded, root=root)
        except RefusedError as refusal:
            verdict = Verdict("error", sha256(recorded or b""), refusal.cause)
            return Checked(path, verdict, [str(refusal)])
        return Checked(path, Verdict("matched", sha256(fresh)) if fresh else None, written=True)


def _cause(document: Document) -> str:
    if isinstance(document, Unreadable):
        return str(FormatError(document.cause, document.line))
    return "it holds no captured requests"


def _findings(old: Captured, new: Captured, settings: Settings) -> list[Finding]:
    result = Comparison(Rules(settings))
    compare_cassettes(result, old, new)
    findings = (each for each in result.findings if not has_trait(each.kind, Trait.IN_LANE_TABLE))
    return sorted(findings, key=lambda each: SEVERITIES.index(each.severity))


def _unmarked(captured: Captured) -> Captured:
    def plain(request: Request) -> Request:
        value: Json = json.loads(json.dumps(request.body.value))
        return replace(request, body=replace(request.body, value=value))

    interactions = (replace(each, request=plain(each.request)) for each in captured.interactions)
    return replace(captured, interactions=tuple(interactions))


def _finding_lines(findings: list[Finding]) -> list[str]:
    lines = [line for finding in findings[:_MOST_FINDINGS] for line in describe(finding)]
    more = len(findings[_MOST_FINDINGS:])
    return [*lines, f"and {count(more, 'more finding')}"] if more else lines
