"""`audit` says each piece of advice once, and none that the project has followed."""

import pytest

from promptreview.results import ResultStore
from tests.support.builders import cassette, chat, interaction

OLD = {"Date": ["Mon, 01 Jan 2001 00:00:00 GMT"]}
TWO_TURNS = cassette(interaction(chat("a"), headers=OLD), interaction(chat("b"))).replace(
    "code: 200", "code: 200\n      message: OK"
)
TAPE = "tests/cassettes/test_chat/test_turns.yaml"
CONFIG = "import pytest\n@pytest.fixture\ndef vcr_config():\n    return {}\n"
BY_BODY = CONFIG.format("{'match_on': ['method', 'uri', 'body']}")
BY_URI = CONFIG.format("{'match_on': ['method', 'uri']}")
MARKED = "import pytest\n@pytest.mark.vcr(match_on=['uri', 'body'])\ndef {}(): pass\n"


def test_advice_on_many_cassettes_is_given_once_with_a_count(repository):
    repository.commit({f"cassettes/{number:03}.yaml": TWO_TURNS for number in range(120)})
    said = repository.promptreview("audit").stdout
    assert said.count("stale  120 fixtures") == 1
    assert said.count("body_not_matched  120 fixtures") == 1
    assert said.count("promptreview rerecord") == 1
    assert len(said.splitlines()) < 20
    assert repository.promptreview("audit", "--all").stdout.count("cassettes/119.yaml") == 2


def test_every_urgent_finding_is_still_listed(repository):
    repository.commit({f"cassettes/{n}.yaml": "interactions:\n- [" for n in range(12)})
    done = repository.promptreview("audit")
    assert done.returncode == 1
    assert done.stdout.count("urgent  unreadable") == 12


@pytest.mark.parametrize(
    "files",
    [
        {"conftest.py": BY_BODY},
        {"tests/conftest.py": BY_BODY, "conftest.py": BY_URI},
        {"tests/test_chat.py": BY_BODY},
        {"tests/test_chat.py": MARKED.format("test_turns")},
        {"conftest.py": "ON = ('uri', 'raw_body')\n" + CONFIG.format("dict(match_on=ON)")},
        {"tests/support/tapes.py": "import vcr\nmine = vcr.VCR(additional_matchers=['json_body'])"},
        {"conftest.py": "def pytest_recording_configure(vcr):\n    vcr.match_on += ('body',)"},
    ],
)
def test_matching_on_the_body_is_not_advised_where_it_is_set(repository, files):
    repository.commit({TAPE: TWO_TURNS} | files)
    said = repository.promptreview("audit").stdout
    assert "stale" in said
    assert "body_not_matched" not in said


@pytest.mark.parametrize(
    "files",
    [
        {"conftest.py": BY_URI + "# match_on: body\n"},
        {"other/conftest.py": BY_BODY},
        {"tests/conftest.py": BY_URI, "conftest.py": BY_BODY},
        {"tests/test_other.py": BY_BODY},
        {"tests/test_chat.py": MARKED.format("test_turn")},
        {"conftest.py": "match_on = ('body'"},
    ],
)
def test_matching_on_the_body_is_advised_where_the_setting_does_not_reach(repository, files):
    repository.commit({TAPE: TWO_TURNS} | files)
    assert "body_not_matched" in repository.promptreview("audit").stdout


def test_the_last_pytest_run_shows_settings_that_the_source_does_not(repository):
    test = (
        "import pytest, requests\n@pytest.mark.vcr\ndef test_turns():\n"
        f"    requests.post('https://api.test/v1/chat/completions', json={chat('a')})"
    )
    config = CONFIG.format("{'match_' + 'on': ['body']}")
    repository.commit({TAPE: TWO_TURNS, "tests/test_chat.py": test, "conftest.py": config})
    assert "body_not_matched" in repository.promptreview("audit").stdout
    assert repository.pytest("--block-network").returncode == 0
    assert "body_not_matched" not in repository.promptreview("audit").stdout


def test_an_unplayed_request_is_not_reported_when_vcr_drops_it(repository):
    test = (
        "import pytest, requests\n@pytest.mark.vcr(drop_unused_requests=True)\n"
        "def test_turns():\n    requests.post('https://api.test/v1/chat/completions')"
    )
    repository.commit({TAPE: TWO_TURNS, "tests/test_chat.py": test})
    assert repository.pytest("--block-network").returncode == 0
    assert "never_played" not in repository.promptreview("audit").stdout


BUILDER = """
import promptreview
@promptreview.record
def build(name):
    return "Hello " + name
def greet():
    return [build("Cafe"), {"role": "user", "content": "Be brief."}]
"""


@pytest.mark.parametrize("after", [("-m", "pytest"), ("-m", "promptreview", "replay")])
def test_the_advice_outlasts_later_replays_until_the_next_audit(repository, after):
    repository.commit({"promptreview.toml": 'builders = ["app"]', "app.py": BUILDER})
    repository.python("-c", "import app; app.greet()", PROMPTREVIEW_RECORD="1")
    repository.promptreview("audit")
    store = ResultStore(repository.root)
    advice = store.load().coverage["advice"]
    assert advice
    assert repository.python(*after).returncode == 0
    assert store.load().coverage["advice"] == advice
    repository.edit("app.py", '{"role": "user", "content": "Be brief."}', "")
    repository.promptreview("audit")
    assert store.load().coverage["advice"] == []
