"""Recording which tools an agent called, and asserting that against a snapshot."""

import atexit
import inspect
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar, cast

from promptreview.compare.fixtures import compare
from promptreview.compare.rules import Rules
from promptreview.files import read_fixture
from promptreview.formats.documents import Json
from promptreview.formats.jsontext import unfold
from promptreview.formats.prompt import VERSION, split_texts
from promptreview.hashing import sha256
from promptreview.recording.codec.encoding import Encoder
from promptreview.recording.record.call_recorder import current_workspace
from promptreview.recording.record.fixture_files import fixture_bytes
from promptreview.reporting.describe import describe
from promptreview.results import Results, ResultStore, Verdict, is_ci, keep_worst
from promptreview.user_files import change_file

F = TypeVar("F", bound=Callable[..., Any])
# Saved once, when the tests are over.
_unsaved: dict[Path, Results] = {}


class Calls:
    """The tool calls of one agent run."""

    def __init__(self) -> None:
        self._workspace, scrubber = current_workspace()
        self._encoder = Encoder(scrubber.clean, plain=True)
        self._calls: list[dict[str, Json]] = []

    def add(self, name: str, arguments: Mapping[str, Any] | str | None = None) -> None:
        """Note one call. `arguments` may be the JSON text that a model wrote."""
        value = unfold(arguments) if isinstance(arguments, str) else dict(arguments or {})
        self._calls.append(
            {"name": name, "arguments": self._encoder.encode(value, f"the arguments of {name}")}
        )

    def wrap(self, tool: F) -> F:
        """The same function, sync or async, with each call noted under its name."""
        signature = inspect.signature(tool)

        @wraps(tool)
        def noted(*args: Any, **kwargs: Any) -> Any:
            self.add(tool.__name__, signature.bind(*args, **kwargs).arguments)
            return tool(*args, **kwargs)

        @wraps(tool)
        async def noted_async(*args: Any, **kwargs: Any) -> Any:
            return await noted(*args, **kwargs)

        return cast(F, noted_async if inspect.iscoroutinefunction(tool) else noted)

    def assert_matches(self, snapshot: str | os.PathLike[str], *, only: Sequence[str] = ()) -> None:
        """With `only`, other tools are left out. A relative path starts at the project's root."""
        __tracebackhide__ = True
        workspace, only = self._workspace, (only,) if isinstance(only, str) else tuple(only)
        file = workspace.root / snapshot
        path = workspace.name(file)
        calls = [call for call in self._calls if not only or call["name"] in only]
        now = fixture_bytes({"promptreview": VERSION, "calls": split_texts(calls)})
        updating = os.environ.get("PROMPTREVIEW_UPDATE") == "1"
        if not file.exists():
            if is_ci() and not updating:
                raise AssertionError(
                    f"{path} is missing. Run the test on your own machine, and commit the snapshot."
                )
            change_file(file, now, expected=None, root=workspace.root)
        recorded = read_fixture(file)
        rules = Rules(replace(workspace.settings, only_tools=only or workspace.settings.only_tools))
        findings = [] if recorded == now else compare(path, recorded, now, rules).findings
        if findings and updating:
            change_file(file, now, expected=recorded, root=workspace.root)
            recorded, findings = now, []
        candidate = ResultStore(workspace.root).save_candidate(now) if findings else None
        verdict = Verdict(
            "differed" if findings else "matched", sha256(recorded), candidate=candidate
        )
        keep_worst(_unsaved.setdefault(workspace.root, Results()).verdicts, path, verdict)
        if findings:
            lines = [
                f"{finding.kind}  {line}" if not n else line
                for finding in findings
                for n, line in enumerate(describe(finding))
            ]
            next_step = (
                "Next: if this is intended, run the test with PROMPTREVIEW_UPDATE=1 and commit."
            )
            raise AssertionError(
                "\n".join([f"the tool calls differ from {path}", *lines, next_step])
            )


@atexit.register
def save_verdicts() -> None:
    while _unsaved:
        root, results = _unsaved.popitem()
        if root.is_dir():
            ResultStore(root).save(results)
