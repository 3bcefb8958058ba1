import json
import tomllib

import pytest

from promptreview.cli import main
from promptreview.client.starting.recognising import Sort, sort_of
from promptreview.config import Workspace
from tests.support.builders import SECRET, asking, cassette, chat


def snapshot(*values, name="renders"):
    entries = (f"exports[`{name} {n}`] = `\n{value}\n`;\n" for n, value in enumerate(values, 1))
    return "// Jest Snapshot v1\n\n" + "\n".join(entries)


PAGE = '<div\n  class="card"\n>\n  You are a member now\n</div>'
PROMPT = '"You are a support agent.\nBe brief."'


@pytest.mark.parametrize(
    ("path", "text", "sort"),
    [
        ("data/a.txt", cassette(), Sort.CASSETTE),
        ("a.test.ts.snap", snapshot(PROMPT), Sort.PROMPT),
        ("a.test.tsx.snap", snapshot(PAGE, PROMPT), Sort.PROMPT),
        ("a.snap", snapshot('"<role>\nYou are a judge.\n</role>"'), Sort.PROMPT),
        (
            "a.snap",
            snapshot('"Fasse das Ticket\nin zwei Sätzen zusammen."', name="prompt"),
            Sort.PROMPT,
        ),
        ("testdata/request.golden", json.dumps(chat("Hi")), Sort.PROMPT),
        ("run.json", '[{"name": "refund", "args": {"amount": 4}}]', Sort.CALLS),
        ("a.test.js.snap", snapshot(PAGE), Sort.UI),
        ("InputPrompt.test.tsx.snap", snapshot('"> Type your message\nor a path here"'), Sort.UI),
        ("InputPrompt.snap.svg", '<svg width="9">type a message or a path</svg>', Sort.UI),
        ("a.test.js.snap", snapshot('"╭─────╮\n│ Hi │"'), Sort.UI),
        ("a.test.js.snap", snapshot(PAGE, '"Sum it up.\nBriefly."'), Sort.UNSURE),
        ("columns.json", '[{"name": "id", "type": "int"}]', Sort.UNSURE),
        ("prompts/system.md", "You are a support agent.", Sort.OTHER),
        ("compose.yaml", "services: {}", Sort.OTHER),
    ],
    ids=lambda value: value.name if isinstance(value, Sort) else "",
)
def test_a_file_is_told_by_its_content(path, text, sort):
    assert sort_of(path, text.encode()) is sort


def covered(repository):
    settings = Workspace.find(repository.root).settings
    return set(filter(settings.is_fixture, repository.git("ls-files", "-z").split("\0")))


def test_init_covers_recordings_and_the_usual_folders_and_nothing_unrelated(repository):
    wanted = {
        "tests/_vcr/test_chat/a.yaml": cassette(),
        "tests/beside the code é.yaml": cassette(),
        "tests/cassettes/test_chat.py/a.yaml": cassette(),
        "tests/fixtures/unknown.txt": "Sum it up.",
        "web/__snapshots__/prompt.test.tsx.snap": snapshot(PROMPT),
    }
    unrelated = {
        "tests/test_chat.py": "",
        "tests/settings.yaml": "debug: true",
        "tests/fixtures/__init__.py": "",
        "web/__snapshots__/Card.test.tsx.snap": snapshot(PAGE),
        "web/__snapshots__/card.png": b"\x89PNG\r\n",
        "vendor/sdk/testdata/a.yaml": cassette(),
    }
    repository.commit(wanted | unrelated)
    done = repository.promptreview("init")
    assert done.returncode == 0
    assert "Found 3 cassettes" in done.stdout
    assert "Left out 1 UI snapshot in web/__snapshots__/" in done.stdout
    assert covered(repository) == wanted.keys()
    assert repository.git("status", "--porcelain") == "?? promptreview.toml"
    assert Workspace.find(repository.root).settings.is_fixture("tests/_vcr/test_later/b.yaml")
    assert "Your settings cover all of that" in repository.promptreview("init").stdout


def test_init_finds_recordings_that_are_not_committed_yet_unless_git_ignores_them(repository):
    repository.commit({".gitignore": "scratch"})
    repository.write({"tapes/a.yaml": cassette(), "scratch/a.yaml": cassette()})
    repository.promptreview("init")
    written = tomllib.loads(repository.read("promptreview.toml"))
    assert written == {"fixtures": ["$usual", "tapes/**/*.yaml"]}


@pytest.mark.parametrize("file", ["promptreview.toml", "pyproject.toml"])
def test_init_leaves_settings_alone_and_says_what_they_lack(repository, file):
    repository.commit({file: '[tool.promptreview]\nfixtures = ["a"]', "tapes/a.yaml": cassette()})
    assert '"a",\n    "tapes/**/*.yaml",' in repository.promptreview("init").stdout
    assert repository.git("status", "--porcelain") == ""


def recording(builder, recorder="python"):
    return json.dumps({"promptreview": 1, "recorder": recorder, "builder": builder, "outputs": {}})


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("README.md", ""),
        ("promptreview.toml", "capture = true"),
        ("pyproject.toml", "[tool.promptreview] # Ours\r\ncapture = true\r\n[tool.other]\r\n"),
        ("pyproject.toml", "[tool]\npromptreview = {capture = true}"),
        ("pyproject.toml", "[tool]\npromptreview.capture = true\nother.a = 1\n"),
        ("promptreview.toml", "\ufeff[tool.promptreview]\ncapture = true"),
    ],
)
def test_init_writes_the_builders_where_the_settings_are(repository, monkeypatch, file, text):
    repository.commit(
        {
            file: text,
            "fixtures/a.json": recording("app.prompt:build"),
            "fixtures/b.json": recording("app.prompt:Agent.build"),
            "fixtures/c.json": recording("prompt.ts:build", "node"),
        }
    )
    monkeypatch.chdir(repository.root)
    assert main(["init"]) == 0
    settings = Workspace.find().settings
    assert settings.builders == ("app.prompt",)
    assert settings.capture is bool(text)


@pytest.mark.parametrize(
    ("files", "is_on"),
    [
        ({"app.py": "from langchain_core.tools import tool"}, True),
        ({"app.py": "import pydantic_ai", "promptreview.toml": "capture = true"}, True),
        ({"requirements.txt": "openai-agents"}, True),
        ({"app.py": "from agents import Agent"}, False),
        ({"app.py": "import langgraph", "promptreview.toml": "capture-fake-models = false"}, False),
    ],
)
def test_init_turns_on_fake_models_where_it_finds_a_framework(
    repository, monkeypatch, files, is_on
):
    repository.commit(files)
    monkeypatch.chdir(repository.root)
    main(["init"])
    assert Workspace.find().settings.capture_fake_models is is_on


@pytest.mark.parametrize("listed", ['["app"]', '"app"'])
def test_init_adds_a_missing_builder_and_changes_nothing_else(repository, monkeypatch, listed):
    text = "# Ours\r\n[tool.promptreview]\r\nbuilders = {}\r\n\r\n[tool.other]\r\na   = 'b'\r\n"
    recordings = {f"fixtures/{name}.json": recording(f"{name}:f") for name in ("app.a", "apps")}
    repository.commit(recordings | {"pyproject.toml": text.format(listed)})
    monkeypatch.chdir(repository.root)
    main(["init"])
    written = (repository.root / "pyproject.toml").read_bytes().decode()
    assert written == text.format('["app", "apps"]')
    assert repository.git("status", "--porcelain").split() == ["M", "pyproject.toml"]


def test_init_writes_nothing_if_it_finds_nothing(repository):
    repository.commit({"README.md": "Hello"})
    assert repository.promptreview("init").returncode == 1
    assert repository.git("status", "--porcelain") == ""


@pytest.mark.parametrize("beside", [{}, {"cassettes/a.yaml": cassette()}])
def test_upload_warns_about_recordings_that_no_glob_covers(connected, beside):
    connected.commit(beside | {"tests/_vcr/a.yaml": cassette()})
    assert "recordings such as tests/_vcr/a.yaml" in connected.promptreview("upload").stderr
    connected.promptreview("init")
    assert "warning" not in connected.promptreview("upload").stderr


def test_upload_does_not_warn_about_what_is_excluded_or_unrelated(connected):
    connected.commit(
        {
            "promptreview.toml": 'exclude = ["old"]',
            "cassettes/a.yaml": cassette(),
            "old/a.yaml": cassette(),
            "web/Card.test.js.snap": snapshot(PAGE),
            "limits.yaml": "requests:\n  cpu: 1",
        }
    )
    done = connected.promptreview("upload")
    assert "Review: " in done.stdout
    assert "warning" not in done.stderr


def test_init_names_the_files_that_will_be_withheld(repository, monkeypatch, capsys):
    leaking = asking(chat(SECRET))
    repository.commit({"tapes/a.yaml": leaking, "tapes/b.yaml": cassette(), ".env": SECRET})
    repository.write({"fixtures/notes.txt": SECRET})
    monkeypatch.chdir(repository.root)
    assert main(["init"]) == 0
    said = capsys.readouterr().out
    assert "2 files will be withheld" in said
    assert "tapes/a.yaml: request 1, body holds" in said
    assert "fixtures/notes.txt: line 1 holds" in said
    assert SECRET not in said
