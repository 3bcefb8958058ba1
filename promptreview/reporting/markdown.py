"""A run as Markdown, for step summaries and forge comments.

Whatever came from a repository stands inside a code fence, where neither GitHub nor GitLab
reads mentions, links, markup or quick actions.
"""

import re
from collections.abc import Iterable
from typing import Any

from promptreview.compare.text.invisible import printable
from promptreview.reporting.runs import comment_lines

_CUT = "… the rest is on the dashboard"


def fenced(lines: Iterable[str], room: int) -> str:
    kept = []
    for line in lines:
        # The indent keeps a line from ever being a quick action; the split, from closing the fence.
        line = " " + re.sub(r"(?<=``)`", "\u200b`", printable(line))
        room -= len(line.encode()) + 1
        if room < 2 * len(_CUT):
            kept.append(_CUT)
            break
        kept.append(line)
    return "\n".join(["```text", *kept, "```"])


def run_summary(run: dict[str, Any], room: int) -> str:
    """`run` is what the API answers."""
    head = f"### promptreview: {run['gate']}\n\n[Open the review]({run['url']})\n\n"
    return head + fenced(comment_lines(run), room - len(head)) + "\n"
