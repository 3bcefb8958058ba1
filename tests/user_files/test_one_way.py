"""Only `change_file` writes or deletes a user's file."""

import ast
import re
from datetime import datetime, timedelta

import pytest

from promptreview.user_files import DAYS_KEPT, REPLACED, RefusedError, change_file
from tests.support.repository import ROOT

WRITES = re.compile(
    r"(.*\.)?(write_text|write_bytes|write_atomically|touch|unlink|rename|renames|truncate"
    r"|symlink_to|hardlink_to|extractall)|shutil\.(?!which|get_).*|rmtree|copy2|copyfile|copytree"
    r"|os\.(remove|replace|link|symlink)"
)
# The functions that write by themselves, and why that is no file of the user's.
OWN_FILES = {
    "promptreview/files.py": "own_folder write_atomically",
    "promptreview/user_files.py": "change_file todays_copies keep_copy copy_of link_to",
    # .promptreview/ and .git/promptreview/
    "promptreview/results.py": "save _remove_unnamed_candidates _write",
    "promptreview/client/originals.py": "copy put_back",
    # Appends to the step summary of GitHub's runner.
    "promptreview/cli/upload.py": "_write_reports",
    # Creates a key and a database where there is none.
    "promptreview/site/environment.py": "secret_key database",
    # The draft that `change_file` hands it.
    "fixtures_app/operations/backups.py": "write",
    # A temporary repository.
    "fixtures_app/demo/loading.py": "__init__ edit",
}


def writes(call):
    name, given = ast.unparse(call.func), [*call.args, *(each.value for each in call.keywords)]
    if name.rpartition(".")[2] in ("open", "fdopen"):
        mode = re.compile(r"'[rbt]*[wxa+][bt+]*'|.*O_(WRONLY|RDWR).*")
        return any(mode.fullmatch(ast.unparse(each)) for each in given)
    # That of a string takes two arguments, and that of a date takes keywords.
    is_paths_replace = name.endswith(".replace") and len(call.args) == len(given) == 1
    return bool(WRITES.fullmatch(name)) or (is_paths_replace and name != "dataclasses.replace")


def writers(node, function="the module"):
    function = node.name if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) else function
    if isinstance(node, ast.Call) and writes(node):
        yield function
    for child in ast.iter_child_nodes(node):
        yield from writers(child, function)


def test_no_other_function_writes_or_deletes():
    hint = re.compile(r"write_|touch|link|rename|replace|truncate|open\(|shutil|remove|extract")
    found = {
        file.relative_to(ROOT).as_posix(): names
        for package in ("promptreview", "fixtures_app")
        for file in (ROOT / package).rglob("*.py")
        if hint.search(source := file.read_text()) and (names := set(writers(ast.parse(source))))
    }
    assert found == {path: set(names.split()) for path, names in OWN_FILES.items()}


@pytest.mark.parametrize("new", [b"new", None])
@pytest.mark.parametrize("expected", [b"old", None])
def test_other_content_than_expected_stays(tmp_path, new, expected):
    (tmp_path / "a").write_bytes(b"mine")
    with pytest.raises(RefusedError):
        change_file(tmp_path / "a", new, expected=expected, root=tmp_path)
    assert (tmp_path / "a").read_bytes() == b"mine"


def test_no_link_leads_into_git(repository):
    (repository.root / "hooks").symlink_to(".git/hooks")
    with pytest.raises(RefusedError, match="symbolic link"):
        change_file(repository.root / "hooks/a", b"new", expected=None, root=repository.root)


def test_copies_are_removed_once_they_are_old(tmp_path):
    today = datetime.now().astimezone().date()
    days = [str(today - timedelta(days=DAYS_KEPT + more)) for more in (-1, 1)]
    for day in days:
        (tmp_path / REPLACED / day).mkdir(parents=True)
    (tmp_path / "a").write_bytes(b"old")
    change_file(tmp_path / "a", None, expected=b"old", root=tmp_path)
    assert [(tmp_path / REPLACED / day).exists() for day in days] == [True, False]
    assert [each.read_bytes() for each in tmp_path.glob(f"{REPLACED}/*/a/*")] == [b"old"]
