import pytest

from promptreview.credentials import known_keys

RANDOM = "Zq8RbN4vLw2KpX7tYc9HdM3sJf6GaE1uTo5WiB0r"


@pytest.mark.parametrize(
    ("prefix", "rest", "description"),
    [
        ("sk-proj-", RANDOM, "an OpenAI key"),
        ("sk-ant-", RANDOM, "an Anthropic key"),
        ("sk-or-", RANDOM, "an OpenRouter key"),
        ("AIza", RANDOM[:35], "a Google API key"),
        ("AKIA", RANDOM[:16].upper(), "an AWS access key"),
        ("ASIA", RANDOM[:16].upper(), "a temporary AWS key"),
        ("IQoJb3JpZ2lu", RANDOM * 3, "an AWS session token"),
        ("eyJ", f"{RANDOM}.eyJ{RANDOM}.{RANDOM}", "a signed token"),
        ("1//0", RANDOM * 2, "a Google refresh token"),
        ("GOCSPX-", RANDOM[:28], "a Google client secret"),
        ("AQ.Ab8", RANDOM, "a Gemini key"),
        ("ABSKQmVkcm9ja0FQSUtleS", RANDOM * 2, "a Bedrock key"),
        ("bedrock-api-key-", RANDOM * 3, "a temporary Bedrock key"),
        ("lsv2_pt_", RANDOM, "a LangSmith key"),
        ("pplx-", RANDOM, "a Perplexity key"),
        ("pcsk_", RANDOM * 2, "a Pinecone key"),
        ("r8_", RANDOM[:37], "a Replicate token"),
        ("hf_", RANDOM, "a Hugging Face token"),
        ("gsk_", RANDOM, "a Groq key"),
        ("xai-", RANDOM, "an xAI key"),
        ("ghp_", RANDOM, "a GitHub token"),
    ],
)
def test_a_key_is_found_once_and_named(prefix, rest, description):
    assert [name for name, _ in known_keys(f"use {prefix}{rest} here")] == [description]
