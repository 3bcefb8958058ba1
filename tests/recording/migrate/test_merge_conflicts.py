import json

import pytest

from promptreview.recording.record.fixture_files import load_fixture, with_checksum
from tests.support.shop import PROMPT, REAL_EDIT

OTHER_EDIT = ("Be brief", "Be thorough")


def diverge(shop, on_topic, on_main, command="merge", style="merge"):
    """Leaves the topic branch in the middle of a merge or a rebase."""
    git = shop.repository.git
    git("config", "merge.conflictStyle", style)
    git("branch", "topic")
    for branch, change in (("main", on_main), ("topic", on_topic)):
        git("switch", branch)
        change()
        shop.repository.commit()
    with pytest.raises(AssertionError):
        git(command, "main")


def editing(shop, old, new):
    def change():
        shop.replace(old, new)
        shop.replay("--update")

    return change


def assert_as_recorded(shop):
    resolved = shop.fixtures
    shop.record_afresh()
    assert resolved == shop.fixtures


@pytest.mark.parametrize("style", ["merge", "diff3", "zdiff3"])
@pytest.mark.parametrize("command", ["merge", "rebase"])
def test_update_resolves_what_two_edits_of_a_prompt_leave(shop, command, style):
    diverge(shop, editing(shop, *REAL_EDIT), editing(shop, *OTHER_EDIT), command, style)
    assert all("<<<<<<<" in text for text in shop.fixtures.values())
    done = shop.replay("--update")
    assert "12 of them conflicted" in done.stdout
    assert done.returncode == 0
    assert_as_recorded(shop)


def test_a_plain_replay_says_once_that_they_are_conflicted_and_what_to_run(shop):
    diverge(shop, editing(shop, *REAL_EDIT), editing(shop, *OTHER_EDIT))
    done = shop.replay()
    assert done.returncode == 1
    assert done.stdout.count("conflicted") == 1
    assert "`promptreview replay --update`" in done.stdout


def test_pytest_resolves_them_too(shop):
    diverge(shop, editing(shop, *REAL_EDIT), editing(shop, *OTHER_EDIT))
    assert "conflicted" in shop.repository.pytest("-x").stdout
    assert shop.repository.pytest("--promptreview-update").returncode == 0
    assert_as_recorded(shop)


def test_a_rename_on_one_branch_and_an_edit_on_the_other_are_both_kept(shop):
    def rename():
        shop.rename_the_builder()
        shop.replay("--carry-over")

    diverge(shop, rename, editing(shop, *OTHER_EDIT))
    assert shop.replay("--update").returncode == 0
    assert_as_recorded(shop)


def test_a_template_that_is_still_conflicted_is_not_pinned(shop):
    diverge(shop, editing(shop, "Be brief", "Be kind"), editing(shop, *OTHER_EDIT))
    before = shop.fixtures
    assert "resolve the conflict in its template" in shop.replay("--update").stdout
    assert shop.fixtures == before
    shop.repository.write({"shop/prompt.py": PROMPT.replace("Be brief", "Be kind and thorough")})
    assert shop.replay("--update").returncode == 0
    assert_as_recorded(shop)


SIMPLE = "@record\ndef build(value):\n    return f'Say {value}.'\n"


def conflict(file, ours, theirs, end="\n"):
    text = f"<<<<<<< HEAD\n{ours}=======\n{theirs}>>>>>>> main\n"
    file.write_bytes(text.replace("\n", end).encode())


def changed(file, **keys):
    return with_checksum(load_fixture(file.read_bytes()) | keys).decode()


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_keys_from_a_later_version_are_kept_from_both_sides(product, end):
    product.load(SIMPLE).build(1)
    (file,) = product.files
    conflict(file, changed(file, one=1), changed(file, other=2), end)
    product.replay(update=True)
    assert json.loads(file.read_text()).keys() >= {"one", "other"}
    assert product.verdicts() == ["matched"]


def test_two_different_turns_are_left_for_the_user_to_choose(product):
    product.load(SIMPLE).build(1)
    (file,) = product.files
    conflict(file, file.read_text(), changed(file, input={"value": 2}))
    (outcome,) = product.replay(update=True)
    assert "different turns" in outcome.reason
    assert file.read_text().startswith("<<<<<<<")


def test_outputs_that_git_has_unbalanced_are_made_anew(product):
    product.load(SIMPLE).build(1)
    (file,) = product.files
    recorded = file.read_text()
    broken = recorded.replace('"outputs": {', '"outputs": {[')
    conflict(file, broken, broken)
    product.replay(update=True)
    assert file.read_text() == recorded


def test_a_prompt_about_conflict_markers_is_not_conflicted(product):
    product.load(SIMPLE).build("\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> main\n")
    assert product.verdicts() == ["matched"]
