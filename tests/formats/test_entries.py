import pytest

from promptreview.compare.answers.counting import tokens_of
from tests.support.builders import compared, found

RYE, BUN = "Weigh the rye.\nAdd water.", "Roll the buns.\n/-/-/-/\nGlaze them."


def amber(name, text):
    body = "".join(f"  {line}\n" for line in ("'''", *text.split("\n"), "'''"))
    return f"# name: {name}\n{body}# ---\n"


def jest(name, text):
    return f'exports[`{name} 1`] = `\n"{text}"\n`;\n\n'


def go(name, text):
    return f"\n[Test{name} - 1]\n{text}\n---\n"


@pytest.mark.parametrize("entry", [amber, jest, go])
def test_entries_with_mixed_line_ends_keep_their_names_and_texts(entry):
    old = entry("Rye", RYE) + entry("Bun", BUN)
    new = entry("Rye", RYE).replace("\n", "\r\n") + entry("Bun", BUN.replace("Glaze", "Dust"))
    [(kind, where)] = found(old, new)
    assert kind == "text_changed"
    assert "Bun" in where


def test_sorting_the_entries_of_go_snaps_is_no_finding():
    assert found(go("Rye", RYE) + go("Bun", BUN), go("Bun", BUN) + go("Rye", RYE)) == []


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_setting_in_front_matter_is_named(line_end):
    old = "---\nname: baker\n\nmodel: large\n---\n\nBake.\n".replace("\n", line_end)
    assert found(old, old.replace("large", "small")) == [("text_changed", "front matter, model")]


def test_new_front_matter_leaves_the_text_alone():
    [edit] = compared("Bake.\n", "---\nmodel: large\n---\nBake.\n").edits.values()
    assert not edit.removed


@pytest.mark.parametrize(("path", "counts"), [("fixtures/conftest.py", False), ("a.txt", True)])
def test_source_code_is_not_counted_in_tokens(path, counts):
    result = compared("import os\n", "import os\nimport sys\n", path)
    assert bool(tokens_of(result).new_estimate) is counts
