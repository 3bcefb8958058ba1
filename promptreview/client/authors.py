"""Who wrote the commits of a run."""

import re

from promptreview import limits
from promptreview.client.ci import Context
from promptreview.client.git import Git

# GitHub and GitLab give each user an address that has their id and their login.
_AT_A_FORGE = re.compile(r"(\d+)[+-](.+)@users\.noreply\.(github|gitlab)\.com")


def authors(git: Git, context: Context, start: str) -> list[dict[str, object]]:
    """The pull request's, and those of the commits since the branch left its target at `start`."""
    since = f"{git.revision}^" if start == git.revision else start
    # CI makes a merge to test, in the name of whoever started it.
    asked = ("log", "--no-merges", "--no-show-signature", "--format=%ae%x00%an")
    found = list(context.authors)
    for line in dict.fromkeys(git.ask(*asked, f"{since}..{git.revision}", "--").splitlines()):
        names = [" ".join(each.split())[:255] for each in line.split("\0")]
        known = _AT_A_FORGE.fullmatch(names[0])
        found.append(
            {"names": [known[2], *names], "id": f"{known[3]}:{known[1]}"}
            if known
            else {"names": names}
        )
    return found[: limits.AUTHORS]
