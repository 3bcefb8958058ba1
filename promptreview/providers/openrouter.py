"""OpenRouter. Its bodies are OpenAI's."""

from promptreview.providers.provider import KeyFormat, Provider

PROVIDER = Provider(
    behaviour_headers=["x-anthropic-beta"],
    incidental_headers=[r"x-(openrouter-)?title"],
    key_formats=[KeyFormat("an OpenRouter key", "sk-or-", r"[\w-]{20,}")],
)
