import os
from pathlib import Path

import pytest

from promptreview.results import Results, ResultStore, Verdict


@pytest.fixture
def store(tmp_path):
    return ResultStore(tmp_path)


def old_candidate(store, data):
    name = store.save_candidate(data)
    os.utime(store._folder / "candidates" / name, (0, 0))
    return name


def results(path, candidate=None, tested="0"):
    return Results({path: Verdict("differed" if candidate else "matched", tested, "", candidate)})


def test_a_candidate_goes_when_the_verdict_that_named_it_is_replaced(store):
    store.save(results("a.json", old_candidate(store, b"first")))
    store.save(results("a.json", tested="updated"))
    assert list(store._folder.glob("candidates/*")) == []


def test_a_candidate_that_another_shard_has_named_stays(store):
    name = old_candidate(store, b"first")
    store.save(results("a.json", name))
    store.save(results("b.json"))
    assert store.candidate(name) == b"first"


def test_a_candidate_of_a_shard_that_is_still_running_stays(store):
    old_candidate(store, b"proposed again")
    name = store.save_candidate(b"proposed again")
    store.save(results("b.json"))
    assert store.candidate(name) == b"proposed again"


def test_a_candidate_that_a_shard_writes_again_during_the_cleaning_stays(store, monkeypatch):
    name, replace = old_candidate(store, b"first"), Path.replace

    def after_the_shard(file, target):
        if file.name == name:
            store.save_candidate(b"first")
        return replace(file, target)

    monkeypatch.setattr(Path, "replace", after_the_shard)
    store.save(results("b.json"))
    assert store.candidate(name) == b"first"
