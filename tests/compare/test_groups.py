import json

from tests.support.builders import prompt
from tests.support.programs import promptreview


def write(root, files):
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)


def test_one_edit_is_one_group_whatever_its_offset_and_the_odd_fixture_comes_first(tmp_path):
    for number in range(5):
        base = f"{'Filler. ' * number}Rules:\n{{}}Never {'abcde'[number]} it.\n"
        lanes = {"base": base.format(""), "memory": f"likes {number}"}
        edited = lanes | {"base": base.format("Never guess.\n")}
        if number == 3:
            del edited["memory"]
        write(tmp_path, {f"old/{number}.json": prompt(lanes), f"new/{number}.json": prompt(edited)})
    done = promptreview("diff", "--json", "old", "new", cwd=tmp_path)
    odd, shared = json.loads(done.stdout)["groups"]
    assert done.returncode == 1
    assert odd["severity"] == "urgent"
    assert odd["paths"] == ["3.json"]
    assert shared["edits"] == ['lane base: added "Never guess.\\n" under "Rules:"']
    assert len(shared["paths"]) == 5
    assert "in 5 fixtures" in promptreview("diff", "old", "new", cwd=tmp_path).stdout


def test_folders_show_additions_deletions_and_renames(tmp_path):
    write(
        tmp_path,
        {
            "old/gone": "a",
            "old/was": "b",
            "new/is": "b",
            "new/fresh": "c",
            "old/same": "d",
            "new/same": "d",
        },
    )
    fixtures = json.loads(promptreview("diff", "--json", "old", "new", cwd=tmp_path).stdout)[
        "fixtures"
    ]
    assert [
        (each["path"], each.get("old_path"), [f["kind"] for f in each["findings"]])
        for each in fixtures
    ] == [
        ("fresh", None, ["fixture_added"]),
        ("gone", None, ["fixture_removed"]),
        ("is", "was", []),
    ]


def test_diff_exits_with_0_when_clean_and_with_2_when_it_cannot_compare(tmp_path):
    write(tmp_path, {"a": "x"})
    assert promptreview("diff", "a", "a", cwd=tmp_path).returncode == 0
    missing = promptreview("diff", "a", "b", cwd=tmp_path)
    assert missing.returncode == 2
    assert missing.stderr == "promptreview: b does not exist\n"
    write(tmp_path, {"promptreview.toml": "masks = []"})
    assert "unknown setting 'masks'" in promptreview("diff", "a", "a", cwd=tmp_path).stderr
