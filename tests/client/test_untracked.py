"""Of the files that git does not track, only recordings leave the machine."""

import json

import pytest

from promptreview.client.manifest import Manifest
from promptreview.config import Workspace
from promptreview.results import Results, Verdict
from tests.client.conftest import uploaded_run
from tests.support.builders import answer, cassette, prompt

RECORDINGS = {
    "cassette.yaml": cassette(),
    "turn.json": prompt({"base": "Be brief."}),
    "answer.json": json.dumps(answer()),
    "calls.json": '{"promptreview": 1, "calls": []}',
    "requests.json": '{"promptreview": 1, "test": "t", "requests": [{"body": "Hi"}]}',
    "a.test.ts.snap": '// Vitest Snapshot v1\n\nexports[`a 1`] = `"Hi"`;\n',
}
OTHERS = {
    "batch.jsonl": '{"custom_id": "a", "params": {"messages": [{"role": "user", "content": "I"}]}}',
    "customers.csv": "name,email\nAnn,ann@example.com\n",
    "customer.json": '{"name": "Ann"}',
    "customers.json": '[{"name": "Ann", "type": "gold"}]',
    "crm.json": '{"interactions": [{"with": "Ann"}]}',
    "no-calls.yaml": "interactions: []\ncustomers: [Ann]\n",
    "holidays.json": '{"requests": [{"by": "Ann"}]}',
    "broken.json": '{"name": ',
    "dump.bin": b"\0\xff",
    "__snapshots__/notes.txt": "You are a customer.",
}


@pytest.fixture
def proposed(repository):
    repository.commit({"fixtures/tracked.txt": "one"})

    def paths(files, results=None):
        repository.write({f"fixtures/{name}": text for name, text in files.items()})
        manifest = Manifest(Workspace.find(repository.root))
        manifest.add_work_tree(results or Results())
        sent = (each.path for each in manifest.contents if isinstance(each.source, bytes))
        return {path.removeprefix("fixtures/") for path in sent}

    return paths


def test_an_untracked_file_is_sent_if_it_is_a_recording(proposed):
    assert proposed(RECORDINGS | OTHERS) == RECORDINGS.keys()


def test_any_file_is_sent_once_git_or_a_test_knows_it(proposed, repository):
    files = dict.fromkeys(["tracked.txt", "staged.txt", "tested.txt", "played.txt"], "two")
    assert proposed(files) == {"tracked.txt"}
    repository.git("add", "fixtures/staged.txt")
    named = Results({"fixtures/tested.txt": Verdict("matched", "")}, {"fixtures/played.txt": []})
    assert proposed(files, named) == files.keys()


def test_a_file_too_large_to_send_is_left_out_too(proposed, monkeypatch):
    monkeypatch.setattr("promptreview.limits.FILE_BYTES", 10)
    assert proposed(OTHERS) == set()


def test_upload_lists_what_it_left_out(accept):
    repository = accept({"fixtures/a.txt": "one"})
    repository.write({"fixtures/customers.csv": "Ann", "fixtures/new.yaml": cassette()})
    done = repository.promptreview("upload")
    changes = uploaded_run(repository, done)["changes"]
    assert [change["path"] for change in changes] == ["fixtures/new.yaml"]
    assert "Left out 1 untracked file" in done.stdout
    assert "fixtures/customers.csv" in done.stdout
