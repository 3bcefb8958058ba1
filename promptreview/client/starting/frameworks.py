"""Whether a repository uses a framework whose fake models capture can watch."""

from promptreview.client.git import Git

_SIGNS = {
    "^ *(from|import) (langchain(_[a-z_]+)?|langgraph|pydantic_ai)([ .]|$)": ("*.py",),
    # The Agents SDK is imported as "agents", and so are many products' own packages.
    "openai[-_]agents": ("*pyproject.toml", "*requirements*.txt", "*setup.py", "*setup.cfg"),
}


def uses_a_framework(git: Git) -> bool:
    return any(git.ask("grep", "-IlE", pattern, "--", *files) for pattern, files in _SIGNS.items())
