"""Cohere's first chat API, and its reranking."""

from promptreview.providers.provider import Provider

PROVIDER = Provider(
    system_keys=["preamble"],
    single_message_keys=["message"],
    prompt_keys=["message", "query"],
    event_type_keys=["event_type"],
    element_type_keys=["event_type"],
)
