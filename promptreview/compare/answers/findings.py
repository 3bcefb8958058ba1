"""Findings about one answer: that it is broken, or that another model gave it."""

import re
from collections.abc import Iterator

from promptreview.compare.answers.replies import Replies
from promptreview.compare.findings import Edit, Finding
from promptreview.compare.kinds import Kind
from promptreview.hashing import fingerprint
from promptreview.wording import shorten

RECORD_AGAIN = "this is a failed recording, so record it again"
_RELEASE = re.compile(r"([-@](preview|exp|latest|\d{2,}))+$")


def broken_answer(replies: Replies, *, shape_is_broken: bool = False) -> Iterator[Finding]:
    error = shorten(replies.new.error, 200) if replies.new else ""
    if replies.is_failed_recording:
        message = f"{error}; {RECORD_AGAIN}"
        yield Finding.of(Kind.ANSWER_BROKEN, "error", message, value="error", failed_recording=True)
        return
    answer = replies.answers[1]
    refusal = shorten(answer.refusal, 200) if answer else ""
    for name, where, message in replies.new_problems:
        # If the content's key was renamed, the answer only looks empty. The removed path is
        # reported instead.
        if name != "empty" or not shape_is_broken:
            words = {"error": error, "refusal": refusal}.get(name)
            said = f"{message}: {words}" if words else message
            yield Finding.of(Kind.ANSWER_BROKEN, where, said, value=name)


def model_changed(replies: Replies) -> Iterator[Finding]:
    old, new = (answer.model if answer else "" for answer in replies.answers)
    # "small" against "small-2026-01-10" may be one model, named more or less exactly.
    if old and new and old not in (new, _RELEASE.sub("", new)) and new != _RELEASE.sub("", old):
        message = f"another model answers: {old} → {new}"
        yield Finding.of(Kind.MODEL_CHANGED, "model", message, recorded=old, now=new)


def other_words(replies: Replies) -> Iterator[Edit]:
    """Edits that say how the answers differ, for a cassette that has no findings."""
    (old_text, old_calls), (new_text, new_calls) = (
        answer.said if answer else ("", []) for answer in replies.answers
    )
    if old_text != new_text:
        yield Edit.of(Kind.NO_FINDINGS, "other-words", "The model answers in other words")
    old, new = (
        {call.name: call.verb for call in answer.calls} if answer else {}
        for answer in replies.answers
    )
    changed = {call[0] for call in new_calls if call not in old_calls}
    for name, verb in (old | new).items():
        if name not in old or name not in new:
            when = "now" if name in new else "no longer"
            title = f"The model {when} {verb} {name}"
            yield Edit.of(Kind.NO_FINDINGS, fingerprint("other calls", name, name in new), title)
        elif name in changed:
            title = f"The model {verb} {name} with other arguments"
            yield Edit.of(Kind.NO_FINDINGS, fingerprint("other arguments", name), title)
