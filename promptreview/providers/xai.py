"""xAI. Its bodies are OpenAI's."""

from promptreview.providers.provider import KeyFormat, Provider

PROVIDER = Provider(key_formats=[KeyFormat("an xAI key", "xai-", r"[A-Za-z0-9]{40,}")])
