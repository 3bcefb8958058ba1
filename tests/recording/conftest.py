import importlib
import subprocess
import sys
import textwrap
import uuid
from importlib.util import find_spec

import pytest

from promptreview.config import Workspace
from promptreview.recording.record import duplicates, saving
from promptreview.recording.replay.replayer import Replayer, find_recordings
from tests.support import programs
from tests.support.model import Model
from tests.support.repository import ROOT
from tests.support.shop import Shop

HEADER = (
    "from __future__ import annotations\nimport promptreview\n"
    "from promptreview import lane, record\n"
)
SDKS = (
    "agents",
    "anthropic.resources",
    "langchain_openai",
    "openai.resources",
    "pydantic_ai.models.openai",
)
NO_TRACING = {"OPENAI_AGENTS_DISABLE_TRACING": "1", "LANGSMITH_TRACING": "false"}


class Product:
    """A module of builders in a project of its own, recorded and replayed in this process."""

    def __init__(self, root, monkeypatch):
        self.root, self.name = root, f"product_{uuid.uuid4().hex}"
        monkeypatch.chdir(root)
        monkeypatch.syspath_prepend(root)
        monkeypatch.setenv("PROMPTREVIEW_RECORD", "1")
        monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def load(self, source, settings=""):
        (self.root / "promptreview.toml").write_text(f'builders = ["{self.name}"]\n{settings}')
        (self.root / f"{self.name}.py").write_text(HEADER + textwrap.dedent(source))
        importlib.invalidate_caches()
        return importlib.import_module(self.name)

    def restart(self, source):
        """Like `load`, after an edit of the source."""
        sys.modules.pop(self.name, None)
        return self.load(source)

    @property
    def files(self):
        return find_recordings(Workspace.find(), [])

    def replay(self, **options):
        replayer = Replayer(Workspace.find(), **options)
        return [replayer.replay(file) for file in self.files]

    def verdicts(self):
        return [outcome.reason or outcome.verdict for outcome in self.replay()]


@pytest.fixture
def product(tmp_path, monkeypatch):
    made = Product(tmp_path, monkeypatch)
    yield made
    sys.modules.pop(made.name, None)


@pytest.fixture
def new_process(monkeypatch):
    """Call it to make the recorder forget the turns that it has seen."""

    def forget():
        monkeypatch.setattr(saving, "_seen", set())
        duplicates._fingerprint_of.cache_clear()

    return forget


@pytest.fixture
def model():
    with Model() as running:
        yield running


@pytest.fixture(scope="session")
def python_with_sdks():
    """A second warm Python, because importing the SDKs takes seconds."""
    if not all(find_spec(name.partition(".")[0]) for name in SDKS):
        pytest.skip("run `python3 dev.py frameworks`")
    script = ROOT / "tests/support/warm_python.py"
    code = f"import runpy, {', '.join(SDKS)}; runpy.run_path({str(script)!r}, run_name='__main__')"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    environment = programs.environment(NO_TRACING)
    with subprocess.Popen(
        [sys.executable, "-c", code], env=environment, text=True, **pipes
    ) as warm:
        yield warm


@pytest.fixture
def with_sdks(repository, model, python_with_sdks, monkeypatch):
    """A repository whose programs have the SDKs imported, and pointed at `model`."""
    monkeypatch.setattr(programs, "warm_python", lambda: python_with_sdks)
    repository.variables |= NO_TRACING | {
        "OPENAI_BASE_URL": f"{model.url}/v1",
        "OPENAI_API_KEY": "test",
        "ANTHROPIC_BASE_URL": model.url,
        "ANTHROPIC_API_KEY": "test",
    }
    return repository


@pytest.fixture
def shop(repository):
    return Shop(repository)
