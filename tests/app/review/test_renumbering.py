"""Files whose contents move to other numbers, also onto paths that were in use."""

import pytest

from tests.compare.test_pairing import GREET, PAY, PETS, SPA


def steps(*texts):
    return {f"step_{number}.txt": text for number, text in enumerate(texts, 1)}


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (
            (SPA, GREET, PETS, PAY),
            {("1", "", True), ("2", "1", True), ("3", "2", True), ("4", "3", True)},
        ),
        ((GREET, PAY), {("2", "", False), ("2", "3", True)}),
        ((PETS, GREET, PAY + "!"), {("1", "2", True), ("2", "1", True), ("3", "", True)}),
    ],
)
def test_they_are_renames_and_stay_accepted_after_they_land(ci, browsing, texts, expected):
    ci.baseline(steps(GREET, PETS, PAY))
    tree = steps(*texts)
    run = ci.propose(tree)
    changes = ci.changes(run)
    assert {(it.path[5], it.old_path[5:6], bool(it.new_content)) for it in changes} == expected
    ci.approve(run)
    assert [ci.gate(run), ci.land(tree)["gate"], ci.land(tree)["gate"]] == ["passed"] * 3
    listed = browsing.get("/p/shop/fixtures/").text
    assert all(path in listed for path in tree)
    assert browsing.get("/p/shop/fixture/", {"path": "step_2.txt"}).status_code == 200

    later = ci.change(ci.propose(tree | {"step_2.txt": tree["step_2.txt"] + " Thanks."}))
    assert [edit.added for edit in later.edit_list] == [" Thanks."]
    assert ci.propose(steps(GREET, PETS, PAY))["gate"] == "pending"


def test_approving_a_rename_approves_no_loss_of_what_stood_there(ci):
    ci.baseline(steps(GREET, PETS))
    ci.approve(ci.propose({"step_2.txt": GREET, "step_3.txt": PETS}))
    assert ci.propose({"step_2.txt": GREET})["gate"] == "pending"
