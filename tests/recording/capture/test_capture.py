"""Capture through a real pytest, with `requests` as the client."""

import re
import sys

import pytest

from tests.support.model import captured
from tests.support.server import review_link

APP = """
import os, requests
from promptreview import lane

RULES = lane("rules", "Never promise a date.")

def ask(question, **more):
    messages = [{"role": "system", "content": RULES}, {"role": "user", "content": question}]
    body = {"model": "m", "messages": messages, **more}
    return requests.post(os.environ["MODEL_URL"] + "/v1/chat/completions", json=body)
"""
FIXTURE = "fixtures/test_app/test_one.json"


@pytest.fixture
def having(capturing):
    """Writes a test file, and runs it once."""

    def make(tests='def test_one():\n    ask("When?")\n'):
        head = "import datetime, os, pytest, requests, uuid, promptreview\nfrom app import ask\n"
        capturing.write({"app.py": APP, "test_app.py": head + tests})
        done = capturing.pytest()
        assert done.returncode == 0, done.stdout
        return capturing

    return make


def test_a_first_run_writes_and_an_edit_fails_until_it_is_updated(having):
    project = having()
    assert captured(project)["test_one"][0]["endpoint"] == "POST 127.0.0.1/v1/chat/completions"
    assert '"lane": "rules"' in project.read(FIXTURE)
    assert "1 of 1 captured fixture matched" in project.pytest().stdout
    project.edit("app.py", "Never", "Always")
    failed = project.pytest()
    assert failed.returncode == 1
    assert "differs at char 0 of 22 (recorded 21)" in failed.stdout
    assert "`pytest --promptreview-update test_app.py::test_one`" in failed.stdout
    assert "Never" in project.read(FIXTURE)
    assert project.pytest("--promptreview-update").returncode == 0
    assert "Always" in project.read(FIXTURE)


def test_in_ci_a_missing_fixture_fails_and_is_not_written(having):
    project = having()
    (project.root / FIXTURE).unlink()
    assert f"{FIXTURE} is missing" in project.pytest(CI="true").stdout
    assert captured(project) == {}


def test_without_the_setting_only_asserted_prompts_are_pinned(having, capturing):
    capturing.write({"promptreview.toml": ""})
    project = having(
        'def test_one():\n    ask("When?")\n'
        'def test_two():\n    promptreview.assert_prompt([{"role": "user", "content": "Hello"}])\n'
        '    promptreview.assert_prompt("Plain text")\n'
    )
    assert captured(project) == {
        "test_two": [{"body": "Plain text"}, {"body": [{"role": "user", "content": "Hello"}]}]
    }
    project.edit("test_app.py", "Hello", "Hullo")
    assert '"Hello" → "Hullo"' in project.pytest().stdout


def test_assert_prompt_outside_a_test_says_so(capturing):
    done = capturing.python("-c", "import promptreview; promptreview.assert_prompt('x')")
    assert "only inside a test that pytest runs" in done.stderr


def test_threads_in_any_order_and_retries_give_the_same_bytes(having):
    project = having("""
from concurrent.futures import ThreadPoolExecutor
def test_one():
    order = os.environ.get("ORDER", "abc")
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda n: ask(promptreview.lane("asked", f"Case {n}?")), order))
""")
    first = project.read(FIXTURE)
    assert first.count('"lane": "asked"') == 3
    (project.root / FIXTURE).unlink()
    project.pytest(ORDER="cbaca")
    assert project.read(FIXTURE) == first


def test_each_parameter_gets_its_own_file_under_xdist(having):
    project = having("""
class TestIt:
    @pytest.mark.parametrize("text", ["a", "A", "../b/c", "é" * 300, "é" * 301])
    def test_one(self, text):
        ask(text)
""")
    names = captured(project).keys()
    assert len({name.lower() for name in names}) == 5
    assert max(map(len, names)) < 100
    assert "5 of 5 captured fixtures matched" in project.pytest("-n2", CI="true").stdout


def test_a_test_that_stops_calling_the_model_differs_and_one_that_did_not_run_is_left(having):
    project = having('def test_one():\n    ask("When?")\ndef test_two():\n    ask("Why?")\n')
    project.edit("test_app.py", 'ask("When?")', "pass")
    assert project.pytest("-k", "two", "--promptreview-update").returncode == 0
    assert len(captured(project)) == 2
    assert "no longer sends a request to a model" in project.pytest().stdout
    project.pytest("--promptreview-update")
    assert list(captured(project)) == ["test_two"]


@pytest.mark.parametrize("ending", ["assert False", "pytest.skip()"])
def test_a_test_that_stops_early_rewrites_nothing(having, ending):
    project = having()
    project.edit("test_app.py", '"When?")', f'"Where?")\n    {ending}')
    done = project.pytest("--promptreview-update")
    assert "When?" in project.read(FIXTURE)
    assert ('"When" → "Where"' in done.stdout) == (ending == "assert False")


def test_a_unittest_case_is_captured_unless_it_fails(having):
    project = having("""
import unittest
class Case(unittest.TestCase):
    def test_one(self):
        ask(os.environ.get("ASK", "When?"))
        self.assertNotIn("FAIL", os.environ)
""")
    assert project.pytest(ASK="Why?").returncode == 1
    project.pytest("--promptreview-update", ASK="Why?", FAIL="1")
    assert "When?" in project.read("fixtures/test_app/Case.test_one.json")


def test_a_shared_fixture_has_its_own_file_whichever_test_sets_it_up(having):
    project = having("""
@pytest.fixture(scope="module")
def summary():
    return ask("Sum it up.")
def test_one(summary): pass
def test_two(summary): pass
""")
    assert list(captured(project)) == ["summary"]
    assert project.pytest("-k", "two", CI="true").returncode == 0
    project.edit("app.py", "Never", "Always")
    assert project.pytest("-k", "two").returncode == 1


def test_a_teardown_has_its_own_file_whichever_test_is_last(having):
    project = having("""
@pytest.fixture(scope="module")
def shop():
    yield
    ask("Sum it up.")
@pytest.fixture
def chat():
    yield
    ask("Goodbye.")
def test_one(shop, chat): ask("When?")
def test_two(shop): pass
""")
    assert captured(project).keys() == {"test_one", "test_one.teardown", "shop.teardown"}
    project.edit("test_app.py", "Goodbye", "Farewell")
    said = project.pytest("-k", "one").stdout
    assert '"Goodbye" → "Farewell"' in said
    assert "2 of 3 captured fixtures matched" in said


def test_a_mark_that_only_the_first_test_sees_fails_no_other(having):
    project = having("""
import functools
@functools.cache
def question():
    return promptreview.lane("question", "When?")
def test_one(): ask(question())
def test_two(): ask(question())
""")
    assert project.pytest("-k", "two").returncode == 0


def test_audit_names_the_fixtures_whose_test_is_gone(having):
    project = having("""
@pytest.mark.parametrize("n", [1, 2])
def test_many(n): ask(f"{n}?")
def test_one(): ask("When?")
class Base:
    def test_base(self): ask("Who?")
class TestHeir(Base): pass
""")
    project.write({"test_other.py": "from app import ask\ndef test_it(): ask('a')"})
    project.write({"test_stuck.py": "from app import ask\ndef test_it(): ask('a')"})
    project.pytest()
    assert "test_gone" not in project.promptreview("audit").stdout
    project.edit("test_app.py", "[1, 2]", "[1]")
    project.edit("test_app.py", "test_one", "test_renamed")
    project.edit("test_stuck.py", "from app", "from nowhere")
    (project.root / "test_other.py").unlink()
    said = project.promptreview("audit").stdout
    named = {re.sub(r"-\w{8}$", "", each) for each in re.findall(r"fixtures/(\S+)\.json", said)}
    assert named == {"test_app/test_many-2", "test_app/test_one", "test_other/test_it"}


def test_a_new_and_a_needless_fixture_are_reviewed_and_pulled(having, server):
    project = having()
    project.variables |= server.create_project("new-and-needless")
    project.commit()
    server.admin().accept_baseline(review_link(project.promptreview("upload", "--event", "push")))
    project.git("switch", "--quiet", "--create", "topic")
    project.edit(
        "test_app.py", 'ask("When?")', 'pass\ndef test_two():\n    promptreview.assert_prompt("Hi")'
    )
    project.commit()
    assert "2 failed" in project.pytest(CI="true").stdout
    server.admin().decide_all(review_link(project.promptreview("upload", "--event", "push")))
    project.promptreview("pull")
    assert list(captured(project)) == ["test_two"]
    project.commit()
    assert "2 passed" in project.pytest(CI="true").stdout
    assert project.promptreview("upload", "--event", "push").returncode == 0


def test_a_scheduled_rerecord_checks_no_captured_fixture(having):
    project = having()
    project.edit("app.py", "Never", "Always")
    project.commit()
    done = project.promptreview("rerecord", "--", sys.executable, "-m", "pytest", "-pno:django")
    assert "1 passed" in done.stdout


def test_a_conflicted_fixture_is_named_as_such_and_an_update_resolves_it(having):
    project = having()
    project.commit()
    for branch, word in (("one", "Seldom"), ("two", "Always")):
        project.git("checkout", "--quiet", "-b", branch, "main")
        project.edit("app.py", "Never", word)
        project.pytest("--promptreview-update")
        project.commit()
    with pytest.raises(AssertionError):
        project.git("merge", "one")
    project.git("checkout", "--ours", "app.py")
    said = project.pytest().stdout
    assert "git's conflict markers" in said
    assert "resolve the conflicts in your code, then run `pytest --promptreview-update" in said
    assert "git's conflict markers" in project.promptreview("audit").stdout
    assert project.pytest("--promptreview-update").returncode == 0
    assert "<<<" not in project.read(FIXTURE)


def test_replay_points_to_pytest_where_there_is_only_capture(having):
    done = having().promptreview("replay")
    assert done.returncode == 2
    assert "run `pytest`" in done.stderr
    assert "Decorate" not in done.stderr
