"""Calling each recorded builder again, and comparing what it gives with the fixture."""

import shlex
import sys
import traceback
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name

from promptreview import formats
from promptreview.compare.chat.structure import reordered_properties
from promptreview.compare.findings import Finding
from promptreview.compare.prompts import compare_prompts
from promptreview.compare.result import Comparison
from promptreview.compare.rules import Rules, check_masks
from promptreview.config import Workspace
from promptreview.errors import CostlyPatternError, FormatError, PromptReviewError
from promptreview.files import read_fixture
from promptreview.formats import jsontext
from promptreview.formats.conflicts import first_conflict
from promptreview.formats.documents import Prompt, Unreadable, map_spans
from promptreview.formats.prompt import HAND_EDITED, RECORDER, split_texts
from promptreview.hashing import sha256
from promptreview.recording.migrate import merge_conflicts
from promptreview.recording.migrate.advice import CARRY_OVER, Advisor
from promptreview.recording.migrate.project_code import ProjectCode
from promptreview.recording.migrate.renamed_fields import Trial
from promptreview.recording.migrate.rewriting import Choices
from promptreview.recording.outcomes import Outcome
from promptreview.recording.record.builders import Builder, builders, function_in
from promptreview.recording.record.fixture_files import (
    Fixture,
    load_fixture,
    with_checksum,
)
from promptreview.recording.record.lanes import keep_machine_text
from promptreview.recording.record.marks import PreconditionMissing
from promptreview.recording.record.scrubbing import Scrubber
from promptreview.recording.replay import exits
from promptreview.recording.replay.calling import call_builder
from promptreview.results import ResultStore, Verdict
from promptreview.user_files import RefusedError, change_file

_SETUP_HINT = '. If something must run first, name it in `setup`, as in setup = "django:setup"'
_MISSING_ATTRIBUTE = (
    ". An ignored value is None on replay: read it inside promptreview.given. An attribute added"
    " since the recording is missing: give it a default on the class, or delete the fixture and"
    " record again"
)


def is_recording(file: Path, workspace: Workspace) -> bool:
    """False for other JSON, and for fixtures that were written in another language."""
    if file.suffix != ".json" or not file.is_file():
        return False
    data = file.read_bytes()
    if b'"promptreview"' not in data or b'"builder"' not in data:
        return False
    modules = (f'"{module}:'.encode() for module in workspace.settings.builders)
    return (b'"recorder"' in data and f'"{RECORDER}"'.encode() in data) or any(
        each in data for each in modules
    )


def find_recordings(workspace: Workspace, paths: Sequence[Path]) -> list[Path]:
    return [file for file in workspace.fixture_files(paths) if is_recording(file, workspace)]


class Replayer:
    def __init__(
        self, workspace: Workspace, *, update: bool = False, choices: Choices | None = None
    ) -> None:
        self._workspace, self._update, self._choices = workspace, update, choices or Choices()
        self._scrubber = Scrubber.for_this_machine(workspace.root)
        self._rules = Rules(workspace.settings)
        self._store = ResultStore(workspace.root)

    @cached_property
    def builders(self) -> dict[str, Builder]:
        """Runs `setup` and imports the configured modules. Replay makes no other imports."""
        root, settings = self._workspace.root, self._workspace.settings
        check_masks(settings)
        sys.path[:0] = [
            str(each)
            for each in (root, root / "src")
            if each.is_dir() and str(each) not in sys.path
        ]
        _run_setup(settings.setup)
        for module in settings.builders:
            try:
                import_module(module)
            except Exception as error:
                is_gone = isinstance(error, ModuleNotFoundError) and f"{module}.".startswith(
                    f"{error.name}."
                )
                others = ProjectCode(self._workspace).unlisted_modules() if is_gone else []
                raise PromptReviewError(
                    f"cannot import {module}, named in `builders`: {error!r}"
                    + (_moved_hint(others) if is_gone else _SETUP_HINT)
                ) from error
        prefixes = tuple(module + end for module in settings.builders for end in ".:")
        return {
            name: each
            for name, each in builders.items()
            if name.startswith(prefixes) and "<locals>" not in name
        }

    @cached_property
    def advisor(self) -> Advisor:
        return Advisor(self._workspace, self.builders, self._attempt, self._choices)

    def replay(self, file: Path) -> Outcome:
        data = read_fixture(file)
        outcome = self.check(file, data)
        if first_conflict(data):
            outcome = merge_conflicts.conflicted(outcome)
            if self._update:
                outcome = merge_conflicts.resolve(outcome, data, partial(self.check, file))
        elif outcome.verdict in ("differed", "error") and (advice := self.advisor.advice(file)):
            outcome = advice.added_to(outcome)
        if self._update and outcome.fresh:
            try:
                change_file(file, outcome.fresh, expected=data, root=self._workspace.root)
            except RefusedError as refusal:
                return Outcome(outcome.path, "error", outcome.tested, str(refusal))
            return replace(
                outcome, verdict="matched", tested=sha256(outcome.fresh), reason="", updated=True
            )
        return outcome

    def check(self, file: Path, data: bytes) -> Outcome:
        """Replays `data` as the content of `file`, and writes nothing."""
        known = self.builders
        outcome = Outcome(self._workspace.name(file), "error", sha256(data))
        recorded = formats.read(data, file.name)
        if not isinstance(recorded, Prompt):
            cause = (
                FormatError(recorded.cause, recorded.line)
                if isinstance(recorded, Unreadable)
                else "no prompt fixture"
            )
            return replace(outcome, reason=f"unreadable: {cause}")
        if recorded.builder not in known:
            return replace(outcome, reason=self._unknown_builder(recorded.builder))
        try:
            self._check(outcome, known[recorded.builder], recorded, data)
        except PreconditionMissing as missing:
            if not recorded.hand_edited:
                outcome.verdict = "skipped"
            outcome.reason = (
                "hand_edited, and cannot be replayed here: " * recorded.hand_edited + str(missing)
            )
        except CostlyPatternError:
            raise
        except PromptReviewError as error:
            outcome.reason = str(error)
        except (Exception, SystemExit) as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            outcome.reason = self._scrubber.clean(f"{error!r} at {place.filename}:{place.lineno}")
            if isinstance(error, AttributeError):
                outcome.reason += _MISSING_ATTRIBUTE
        return outcome

    def verdict(self, outcome: Outcome) -> Verdict:
        """The result that `upload` sends. Saves the new output as a candidate if it differed."""
        proposed = outcome.fresh if outcome.verdict == "differed" else None
        candidate = self._store.save_candidate(proposed) if proposed else None
        return Verdict(outcome.verdict, outcome.tested, outcome.reason, candidate, outcome.exit)

    def _unknown_builder(self, name: str) -> str:
        module = name.partition(":")[0]
        unlisted = self.advisor.code.unlisted_modules(function_in(name))
        hint = f'. Is "{module}" in `builders` in the settings?'
        if not unlisted:
            flag = shlex.quote(f"{name}=MODULE:FUNCTION")
            hint += f" If it was renamed, run `{CARRY_OVER} --rename {flag}`"
        elif module not in unlisted:
            hint = _moved_hint(unlisted)
        return f"{name} is no @record builder of the configured modules{hint}"

    def _check(self, outcome: Outcome, builder: Builder, recorded: Prompt, data: bytes) -> None:
        with exits.traced(builder) as lines:
            now = self._call(builder, recorded)
        outcome.exit = [builder.name, exits.exit_taken(builder, lines)]
        if varying := self._findings(now, self._call(builder, recorded)):
            lanes = [edit["lane"] for edit in varying[0].details.get("edits", []) if edit["lane"]]
            place = (
                f"{varying[0].where}{f', lane {lanes[0]}' if lanes else ''}: {varying[0].message}"
            )
            outcome.reason = (
                f"nondeterministic: two calls with this input gave two outputs. {place}. "
                "Read what varies inside promptreview.given(name, function), declare it with "
                "state=[…], or mark that lane machine=True"
            )
            return
        outcome.findings = self._findings(recorded, now)
        if outcome.findings and (rescrubbed := self._scrubbed(recorded)) != recorded:
            # A prompt that says "/app" is scrubbed only on machines where that is the root.
            outcome.findings = self._findings(rescrubbed, now)
        if recorded.hand_edited or not recorded.has_checksum:
            outcome.reason = f"hand_edited: {HAND_EDITED}"
        else:
            outcome.verdict = "differed" if outcome.findings else "matched"
        if outcome.verdict != "matched":
            outputs = keep_machine_text(recorded.outputs, now.outputs)
            outcome.fresh = with_checksum(
                load_fixture(data) | {"label": now.label, "outputs": outputs}
            )

    def _attempt(self, fixture: Fixture) -> Trial | None:
        recorded = formats.read(with_checksum(fixture))
        assert isinstance(recorded, Prompt)
        try:
            now = self._call(self.builders[recorded.builder], recorded)
        except (Exception, SystemExit, PreconditionMissing):
            return None
        return Trial(recorded.outputs, now.outputs, not self._findings(recorded, now))

    def _call(self, builder: Builder, recorded: Prompt) -> Prompt:
        label, outputs = call_builder(builder, recorded, self._scrubber)
        return replace(recorded, label=label, outputs=outputs)

    def _findings(self, old: Prompt, new: Prompt) -> list[Finding]:
        old_text, new_text = (jsontext.compact(split_texts(each.outputs)) for each in (old, new))
        is_same = (old.label, old_text) == (new.label, new_text)
        if is_same and not any(reordered_properties(old.outputs, new.outputs)):
            return []
        result = Comparison(self._rules)
        compare_prompts(result, old, new)
        return result.findings

    def _scrubbed(self, prompt: Prompt) -> Prompt:
        return replace(
            prompt,
            outputs=map_spans(
                prompt.outputs, lambda span: span._replace(text=self._scrubber.clean(span.text))
            ),
        )


def _moved_hint(modules: list[str]) -> str:
    if not modules:
        return ""
    places = " or ".join(modules[:3])
    return f". If it has moved to {places}, name that in `builders` and run `{CARRY_OVER}`"


def _run_setup(names: Sequence[str]) -> None:
    for name in names:
        try:
            function = resolve_name(name.removesuffix("()"))
            if not callable(function):
                raise TypeError('it is no function. Write "package.module:function"')
            function()
        except (Exception, SystemExit) as error:
            raise PromptReviewError(f"cannot run {name}, named in `setup`: {error!r}") from error
