import importlib
import sys
import textwrap
import uuid

import pytest

from promptreview.config import Workspace
from promptreview.recording.replay.replayer import Replayer, find_recordings
from tests.support.model import Model
from tests.support.shop import Shop

HEADER = (
    "from __future__ import annotations\nimport promptreview\n"
    "from promptreview import lane, record\n"
)


class Product:
    """A module of builders in a project of its own, recorded and replayed in this process."""

    def __init__(self, root, monkeypatch):
        self.root, self.name = root, f"product_{uuid.uuid4().hex}"
        monkeypatch.chdir(root)
        monkeypatch.syspath_prepend(root)
        monkeypatch.setenv("PROMPTREVIEW_RECORD", "1")

    def load(self, source, settings=""):
        (self.root / "promptreview.toml").write_text(f'builders = ["{self.name}"]\n{settings}')
        (self.root / f"{self.name}.py").write_text(HEADER + textwrap.dedent(source))
        importlib.invalidate_caches()
        return importlib.import_module(self.name)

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
    return lambda: monkeypatch.setattr("promptreview.recording.record.saving._seen", set())


@pytest.fixture
def model():
    with Model() as running:
        yield running


@pytest.fixture
def shop(repository):
    return Shop(repository)
