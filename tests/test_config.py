import codecs

import pytest

from promptreview.config import Settings, settings_from
from promptreview.errors import PromptReviewError

TABLE = b"[tool.promptreview]\ncapture = true\n"


def read(own=None, pyproject=None):
    return settings_from({"promptreview.toml": own, "pyproject.toml": pyproject}.get).settings


@pytest.mark.parametrize(
    ("own", "pyproject", "words"),
    [
        (b'fixtures = ["a"]', TABLE, "promptreview.toml and pyproject.toml"),
        (b'fixtures = ["a"]\n' + TABLE, None, "promptreview.toml: 'fixtures' is outside"),
        (None, b"[promptreview]\ncapture = true", r"pyproject.toml: .*\[tool.promptreview\]"),
        ('fixtures = ["é"]'.encode("latin-1"), None, "promptreview.toml: .*UTF-8"),
        (None, TABLE + b"# \xe9", "pyproject.toml: line 3 .*UTF-8"),
    ],
)
def test_settings_that_would_do_nothing_are_refused_by_name(own, pyproject, words):
    with pytest.raises(PromptReviewError, match=words):
        read(own, pyproject)


@pytest.mark.parametrize(
    ("own", "pyproject"),
    [
        (codecs.BOM_UTF8 + b"capture = true", None),
        (TABLE, None),
        (b"# Nothing yet.", TABLE),
        (b"capture = true", b'[project]\ndependencies = ["promptreview"]'),
        (b"capture = true", b"neither TOML nor UTF-8: \xe9"),
    ],
)
def test_settings_in_one_place_are_read(own, pyproject):
    assert read(own, pyproject) == Settings(capture=True)


@pytest.mark.parametrize(
    ("glob", "path", "matches"),
    [
        ("gold/*.{txt,md}", "gold/a.md", True),
        ("gold/*.{txt,md}", "gold/a.rst", False),
        ("{a,b/{c,d}}/*.txt", "b/d/e.txt", True),
        ("v{1..3}", "v2/a.txt", True),
        ("gold/t[{a,b}].txt", "gold/t[{a,b}].txt", True),
        (r"gold/\{a,b\}.txt", "gold/{a,b}.txt", True),
        (r"gold/\{a,b\}.txt", "gold/a.txt", False),
        ("{{name}}/{a", "{{name}}/{a", True),
    ],
)
def test_braces_mean_what_they_do_in_a_shell_and_still_match_themselves(glob, path, matches):
    assert Settings.parse({"fixtures": glob}).is_fixture(path) is matches


@pytest.mark.parametrize(
    "globs", [["{a,b}" * 40], ["{1..999999999}"], ["{1..600}", "a{1..600}"], ["{a,b}" + "c" * 2000]]
)
def test_braces_that_stand_for_too_much_are_refused(globs):
    with pytest.raises(PromptReviewError, match=r"'exclude'.*1,0\d\d"):
        Settings.parse({"exclude": globs})
