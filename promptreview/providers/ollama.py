"""Ollama's own API."""

from promptreview.providers.provider import Provider

PROVIDER = Provider(
    single_message_keys=["prompt"],
    prompt_keys=["prompt"],
    file_data_keys=["images"],
    enum_paths=["done_reason"],
)
