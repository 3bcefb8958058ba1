"""Groq. Its bodies are OpenAI's."""

from promptreview.providers.provider import KeyFormat, Provider

PROVIDER = Provider(key_formats=[KeyFormat("a Groq key", "gsk_", r"[A-Za-z0-9]{40,}")])
