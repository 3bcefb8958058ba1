"""OpenRouter. Its bodies are OpenAI's."""

from promptreview.providers.provider import KeyFormat, Provider

PROVIDER = Provider(key_formats=[KeyFormat("an OpenRouter key", "sk-or-", r"[\w-]{20,}")])
