"""What pytest says about capture at the end of a run."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from promptreview.config import Settings
from promptreview.results import Verdict, keep_worst
from promptreview.wording import count, some_of

# By the module that shows a framework to be in use.
FRAMEWORKS = {
    "langchain_core": "LangChain",
    "pydantic_ai": "pydantic-ai",
    "agents.models.interface": "the Agents SDK",
}


class CaptureSummary:
    """It reads only the tests' reports, which is all that xdist sends from its workers."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.verdicts: dict[str, Verdict] = {}
        self._written: set[str] = set()
        self._missed: Counter[str] = Counter()
        self._steps: Counter[str] = Counter()
        self._frameworks: set[str] = set()
        self._has_run = self._has_passed = False

    def note(self, report: Any) -> None:
        said = getattr(report, "promptreview_captured", {})
        for path, verdict, written in said.get("checked", ()):
            if verdict:
                keep_worst(self.verdicts, path, Verdict(**verdict))
            if written:
                self._written.add(path)
        self._missed.update(said.get("missed", ()))
        self._steps.update(said.get("steps", ()))
        self._frameworks.update(said.get("frameworks", ()))
        self._has_run |= "frameworks" in said
        self._has_passed |= report.passed and getattr(report, "when", "") == "call"

    def lines(self) -> Iterator[str]:
        settings = self._settings
        kept = [each.verdict for path, each in self.verdicts.items() if path not in self._written]
        if kept:
            yield f"{kept.count('matched'):,} of {count(len(kept), 'captured fixture')} matched"
        if self._written:
            written = count(len(self._written), "fixture")
            yield f"updated {written} in {settings.record_to}. Next: commit"
        if settings.captures and self._has_run and not (kept or self._written):
            yield f"captured nothing. {self._likely_cause()}"
        if missed := self._missed:
            places = [f"{it} (in {count(tests, 'test')})" for it, tests in missed.most_common()]
            yield f"saw requests that it could not pin: {some_of(places)}"
        for step, tests in self._steps.items():
            yield f"in {count(tests, 'test')}, {step}"

    def _likely_cause(self) -> str:
        settings = self._settings
        if not self._has_passed:
            return "No test passed, and only a test that passes writes a fixture"
        if self._frameworks and not settings.capture_fake_models:
            return (
                f"The tests use {' and '.join(sorted(self._frameworks))}, perhaps with a fake "
                "model, which sends no request. Next: set `capture_fake_models = true`"
            )
        if not settings.capture:
            return "No test called a fake model. Next: to pin HTTP requests, set `capture = true`"
        return (
            "No test sent a request to a model. If they mock an SDK's client, call "
            "`promptreview.assert_prompt(request)` in the mock"
        )
