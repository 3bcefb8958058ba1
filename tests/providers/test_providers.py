"""What each provider's module adds to a comparison, and what holds for all of them.

Their answers, whole and streamed, are read in tests/compare/answers/test_reading.py. Their keys are
in test_key_formats.py, and their requests are split into lanes in compare/http/test_requests.py.
"""

import shutil
import sys
from dataclasses import fields

import pytest

from promptreview.providers import PROVIDERS
from tests.support.builders import answering, asking, compared, found
from tests.support.programs import run
from tests.support.repository import ROOT

HI = [{"role": "user", "content": "Hi"}]
SYSTEM_TEXTS = {
    "anthropic": lambda text: {"system": text, "messages": HI},
    "bedrock": lambda text: {"system": [{"text": text}], "messages": HI},
    "cohere": lambda text: {"preamble": text, "message": "Hi"},
    "gemini": lambda text: {"systemInstruction": {"parts": [{"text": text}]}, "contents": HI},
    "ollama": lambda text: {"system": text, "prompt": "Hi"},
    "openai": lambda text: {"instructions": text, "input": "Hi"},
    "other_services": lambda text: {"systemPrompt": text, "prompt": HI},
}
HEADERS = {
    "anthropic": "anthropic-beta",
    "azure": "azureml-model-deployment",
    "openai": "openai-beta",
    "openrouter": "x-anthropic-beta",
    "other_services": "stripe-version",
}


@pytest.mark.parametrize("provider", SYSTEM_TEXTS)
def test_the_system_text_is_a_lane(provider):
    old, new = (asking(SYSTEM_TEXTS[provider](text)) for text in ("Be kind.", "Be rude."))
    assert found(old, new) == [("text_changed", "request 1, system")]


@pytest.mark.parametrize("provider", HEADERS)
def test_a_header_that_selects_behaviour_is_compared(provider):
    header = HEADERS[provider]
    old, new = (asking(None, sent_headers={header: value, "x-trace-id": value}) for value in "ab")
    assert found(old, new) == [("request_changed", f"request 1, header {header}")]


def test_hugging_faces_inputs_are_a_prompt():
    old, new = (asking({"inputs": text}) for text in ("Be kind.", "Be rude."))
    assert found(old, new) == [("text_changed", "request 1, inputs")]


def test_replicates_events_are_an_answer():
    stream = "".join(f"event: output\ndata: {word}\n\n" for word in ("Good", " day"))
    result = compared(None, answering(stream + "event: done\ndata: {}\n\n"))
    assert result.sections[0].replies.answers[1].text == "Good day"


@pytest.mark.parametrize("provider", PROVIDERS)
def test_no_fact_is_a_bare_string_which_would_count_letter_by_letter(provider):
    for field in fields(provider):
        assert not isinstance(getattr(provider, field.name), str), field.name


def test_a_new_provider_is_one_file(tmp_path):
    shutil.copytree(ROOT / "promptreview", tmp_path / "promptreview")
    (tmp_path / "promptreview/providers/acme.py").write_text(
        "from promptreview.providers.provider import Provider\n"
        "PROVIDER = Provider(system_keys=['rules'], message_list_keys=['turns'],"
        " behaviour_headers=['acme-mode'])"
    )
    for name in ("old", "new"):
        request = {"rules": f"The {name} rule.", "turns": [{"role": "user", "content": "Hi"}]}
        (tmp_path / name).write_text(asking(request, sent_headers={"acme-mode": name}))
    printed = run([sys.executable, "-m", "promptreview", "diff", "old", "new"], tmp_path, {}).stdout
    assert "request 1, system: differs at char 4" in printed
    assert "header acme-mode" in printed
