"""Hugging Face's inference API."""

from promptreview.providers.provider import KeyFormat, Provider

PROVIDER = Provider(
    model_input_keys=["inputs"],
    prompt_keys=["inputs"],
    key_formats=[KeyFormat("a Hugging Face token", "hf_", r"[A-Za-z0-9]{34,}")],
)
