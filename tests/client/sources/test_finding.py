"""What the client finds in a real repository, for the edits that the comparison really gives."""

import pytest

from promptreview.client.git import Git
from promptreview.client.sources.finding import find_sources
from promptreview.compare.fixtures import compare
from promptreview.compare.groups import group_edits
from promptreview.compare.rules import Rules
from promptreview.config import Settings
from promptreview.reporting.sources import Question, question_about

NEVER = "You help a shop. Never promise a delivery date to a customer. Be brief.\n"
ALWAYS = "You help a shop. Always promise next-day delivery to a customer. Be brief.\n"
REFUNDS = "Refunds take five days and go back to the card that paid.\n"


@pytest.fixture
def look(repository):
    def source_of(old_prompt, new_prompt, old_code, new_code, *, commit=False):
        base = repository.commit(old_code)
        repository.write(new_code)
        git = Git(repository.root)
        git = git.at(repository.commit()) if commit else git
        result = compare("p.txt", old_prompt.encode(), new_prompt.encode(), Rules())
        ((edit,),) = (group.edits for group in group_edits({"p": result.edits.values()}))
        return said(find_sources(git, Settings(), base, [question_about(edit, "q")], local=True))

    return source_of


def said(found):
    if "q" not in found:
        return "unsure"
    return [f"{line}{'-' * line.removed}" for line in found["q"].lines]


@pytest.mark.parametrize(
    ("path", "layout"),
    [
        ("rules.py", 'x = 1\nRULES = "Hello.\\n{}"\n'),
        ("rules.ts", "let x = 1\nconst rules = `${{shop}} {}`;\n"),
        ("rules.go", 'package p\nvar r = fmt.Sprintf("%s: {}", shop)\n'),
        ("my prompts/règles.md", "# Rules\r\n- **{}**\r\n"),
        ("plan b/rules.md", "# Rules\n{}\n"),
        ('odd"name.yml', "rules: >\n  {}"),
    ],
)
@pytest.mark.parametrize("commit", [False, True])
def test_an_edit_is_found_in_any_language(look, path, layout, commit):
    old, new = ({path: layout.format(text[17:-11])} for text in (NEVER, ALWAYS))
    assert look(NEVER, ALWAYS, old, new, commit=commit) == [f"{path}:2"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("commit", [False, True])
def test_an_edit_is_found_however_its_file_is_saved(look, encoding, commit):
    old, new = ({"r.cs": f"// Rules\r\n{text}".encode(encoding)} for text in (NEVER, ALWAYS))
    assert look(NEVER, ALWAYS, old, new, commit=commit) == ["r.cs:2"]


def test_an_edit_is_found_in_a_file_that_git_is_told_not_to_compare(look):
    old = {".gitattributes": "*.md -diff\n", "r.md": NEVER + REFUNDS}
    assert look(NEVER + REFUNDS, NEVER, old, {"r.md": NEVER}) == ["r.md:2-"]


def test_words_in_a_legacy_encoding_leave_it_unsure(look):
    texts = ("Никогда не обещай дату доставки.", "Всегда называй точный день доставки.")
    old, new = ({"r.py": text.encode("cp1251")} for text in texts)
    assert look(*texts, old, new) == "unsure"


def test_a_changed_image_explains_nothing(look):
    old, new = ({"logo.png": b"\x89PNG\0" + text.encode()} for text in (NEVER, ALWAYS))
    assert look(NEVER, ALWAYS, old, new) == []


def test_a_string_may_go_on_over_several_lines(look):
    code = 'R = (\n  "You help a shop. {} "\n  f"promise {} to "\n  "a customer."\n)'
    old, new = code.format("Never", "a delivery date"), code.format("Always", "next-day delivery")
    assert look(NEVER, ALWAYS, {"r.py": old}, {"r.py": new}) == ["r.py:3"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Please do not use emoji here.", "Please do use emoji here."),
        ("Please do not use emoji here.", "Please do not use emoji here!"),
        ("Please do not use emoji here.", "Please do NOT use emoji here."),
        ("请不要承诺送货日期。", "请务必承诺送货日期。"),
    ],
)
def test_a_small_edit_is_found_by_the_words_around_it(look, old, new):
    assert look(old, new, {"r.js": f"'{old}'"}, {"r.js": f"'{new}'"}) == ["r.js:1"]


def test_a_constant_that_fills_a_blank_is_found(look):
    old, new = (f"Take returns for {days} days." for days in (30, 90))
    assert look(old, new, {"r.py": "DAYS = 30\n"}, {"r.py": "DAYS = 90\n"}) == ["r.py:1"]


def test_a_template_with_a_long_blank_is_found(look):
    orders = " ".join(f"order{number} is late," for number in range(40))
    new = f"{NEVER}These are the latest orders: {orders}\n"
    code = {"r.py": 'a = 1\nb = f"These are the latest orders: {x}"\n'}
    assert look(NEVER, new, {"r.py": "a = 1\n"}, code) == ["r.py:2"]


def test_a_line_that_shares_a_phrase_with_the_middle_of_a_long_text_is_not_its_source(look):
    first, last = (" ".join(f"{word}{number}" for number in range(90)) for word in ("one", "two"))
    section = f"{first} go back to the card {last} the card\n"
    old, new = {"r.py": "a = 'go back to the card'\n"}, {"r.py": ""}
    assert look(NEVER + section, NEVER, old, new) == "unsure"


def test_a_deleted_sentence_names_its_line_in_the_base(look):
    old, new = {"r.md": NEVER + REFUNDS}, {"r.md": NEVER}
    assert look(NEVER + REFUNDS, NEVER, old, new) == ["r.md:2-"]


def test_a_file_that_git_does_not_track_yet_counts(look):
    assert look(NEVER, NEVER + REFUNDS, {"a.py": ""}, {"new.md": REFUNDS}) == ["new.md:1"]


def test_a_test_that_repeats_the_words_is_not_the_source(look):
    old, new = (dict.fromkeys(("a/tests/t.py", "src/r.py"), text) for text in (NEVER, ALWAYS))
    assert look(NEVER, ALWAYS, old, new) == ["src/r.py:1"]


def test_a_fixture_explains_no_other(look):
    assert look(NEVER, ALWAYS, {"fixtures/a.txt": NEVER}, {"fixtures/a.txt": ALWAYS}) == []


@pytest.mark.parametrize(
    "new_code",
    [
        f"if member and paid:\n    add({REFUNDS!r})\n",
        f"if member:\n    if paid:\n        add({REFUNDS!r})\n",
        f"if member:\n    add({REFUNDS!r} if paid else '')\n",
    ],
)
def test_text_that_a_condition_drops_is_unexplained(look, new_code):
    old_code = f"if member:\n    add({REFUNDS!r})\n"
    assert look(NEVER + REFUNDS, NEVER, {"r.py": old_code}, {"r.py": new_code}) == []


def test_words_that_only_moved_in_the_code_leave_it_unsure(look):
    old = {"a.py": f"x = 1\n{REFUNDS}", "b.py": "y = 2\n"}
    new = {"a.py": "x = 1\n", "b.py": f"y = 2\n{REFUNDS}"}
    assert look(NEVER + REFUNDS, NEVER, old, new) == "unsure"


def test_one_word_somewhere_else_leaves_it_unsure(look):
    old, new = "Take returns for 30 days.", "Take returns for 90 days."
    assert look(old, new, {"r.py": ""}, {"r.py": "width = 90\n"}) == "unsure"


def test_too_many_changed_files_leave_it_unsure(look):
    assert look(NEVER, ALWAYS, {}, {f"{number}.py": "x" for number in range(501)}) == "unsure"


def test_a_base_that_git_lacks_leaves_it_unsure(repository):
    repository.commit()
    question = Question("q", removed="one two three four five")
    assert find_sources(Git(repository.root), Settings(), "a" * 40, [question], local=True) == {}


@pytest.mark.parametrize(
    ("path", "lines"),
    [("report.xml", []), ("out.txt", []), ("summary.md", []), ("new.go", ["new.go:1"])],
)
def test_untracked_output_is_no_source(repository, path, lines):
    base = repository.commit()
    repository.write({path: "never promise a date\n"})
    asked = [Question("q", added="never promise a date")]
    found = find_sources(Git(repository.root), Settings(), base, asked, local=True)
    assert [str(line) for line in found["q"].lines] == lines


def test_git_runs_no_diff_program_of_the_users(look, repository):
    repository.git("config", "diff.external", "false")
    repository.git("config", "diff.mnemonicPrefix", "true")
    assert look(NEVER, ALWAYS, {"r.md": NEVER}, {"r.md": ALWAYS}) == ["r.md:1"]


def lines_naming(repository, field, files, folder="."):
    git = Git(repository.root / folder).at(repository.commit(files))
    return find_sources(git, Settings(), None, [Question("q", field)], local=False)


def test_a_field_lists_the_code_that_names_it(repository):
    files = {
        "app/cost.py": "x = 1\ncost = reply.usage.total_tokens\nsubtotal_tokens = 2\n",
        "api/cost.go": "n := r.TotalTokens\n",
        "app/tests/test_cost.py": '{"total_tokens": 1}\n',
        "app/cassettes/a.raw": "total_tokens\n",
        "docs/cost.md": "total_tokens\n",
        "web/node_modules/sdk/index.js": "r.total_tokens\n",
    }
    found = lines_naming(repository, "usage.total_tokens", files, "app")
    assert said(found) == ["app/cost.py:2", "api/cost.go:1", "app/tests/test_cost.py:1"]


def test_a_field_that_no_code_names_has_no_lines(repository):
    assert said(lines_naming(repository, "choices[].refusal", {"a.py": "x"})) == []


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "utf-32"])
def test_a_field_in_a_file_that_git_takes_for_binary_leaves_it_unsure(repository, encoding):
    files = {"a.cs": "n = reply.TotalTokens;\n".encode(encoding)}
    assert said(lines_naming(repository, "usage.total_tokens", files)) == "unsure"


def test_a_field_is_found_in_a_file_that_git_does_not_track_yet(repository):
    repository.commit()
    repository.write({"new.py": "reply.refusal\n"})
    asked = [Question("q", "refusal")]
    found = find_sources(Git(repository.root), Settings(), None, asked, local=True)
    assert said(found) == ["new.py:1"]


def test_an_everyday_name_counts_only_beside_its_parent(repository):
    files = {"a.py": "user.id\n" * 40 + "message.id\n"}
    assert said(lines_naming(repository, "[type=start].message.id", files)) == ["a.py:41"]
    assert said(lines_naming(repository, "id", files)) == "unsure"


@pytest.mark.parametrize("field", ["(body)", "[type=stop]", "a.(", "a.--help"])
def test_a_path_that_is_no_name_is_not_looked_for(repository, field):
    assert lines_naming(repository, field, {"a.py": "x"}) == {}
