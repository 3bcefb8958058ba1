"""Whether a repository uses a framework whose fake models capture can watch."""

from contextlib import suppress

from promptreview.client.git import Git, GitError

_SIGNS = {
    "^ *(from|import) (langchain(_[a-z_]+)?|langgraph|pydantic_ai)([ .]|$)": ("*.py",),
    # The Agents SDK is imported as "agents", and so are many products' own packages.
    "openai[-_]agents": ("*pyproject.toml", "*requirements*.txt", "*setup.py", "*setup.cfg"),
}


def uses_a_framework(git: Git) -> bool:
    for pattern, files in _SIGNS.items():
        # git fails if it finds nothing.
        with suppress(GitError):
            return bool(git.run("grep", "-IlE", pattern, "--", *files, GIT_LITERAL_PATHSPECS="0"))
    return False
