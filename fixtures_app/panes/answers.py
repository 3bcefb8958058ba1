"""The two answers to one request, as a page shows them."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from fixtures_app.panes.repeats import is_quiet
from promptreview.compare.answers.reading import Answer
from promptreview.compare.answers.replies import Reply
from promptreview.compare.asked import last_question
from promptreview.compare.result import Section
from promptreview.wording import shorten

_LONGEST_TEXT = 20_000
_LONGEST_ARGUMENTS = 2000
_MOST_CALLS = 50


class ShownCall(NamedTuple):
    name: str
    arguments: str
    # The other side has no such call, or has it with other arguments.
    is_only_here: bool
    has_other_arguments: bool


@dataclass(frozen=True)
class Side:
    reply: Reply
    other: Answer | None

    @property
    def answer(self) -> Answer | None:
        return self.reply.answer

    @property
    def text(self) -> str:
        return shorten(self.answer.text.strip(), _LONGEST_TEXT) if self.answer else ""

    @property
    def thinking(self) -> str:
        return shorten(self.answer.thinking.strip(), _LONGEST_TEXT) if self.answer else ""

    @cached_property
    def calls(self) -> list[ShownCall]:
        own, others = (each.said[1] if each else [] for each in (self.answer, self.other))
        names = {name for name, _ in others}
        return [
            ShownCall(
                call.name,
                shorten(call.arguments, _LONGEST_ARGUMENTS),
                is_only_here=self.other is not None and call.name not in names,
                has_other_arguments=call.name in names and said not in others,
            )
            for call, said in zip(
                self.answer.calls if self.answer else [], own[:_MOST_CALLS], strict=False
            )
        ]

    @property
    def more_calls(self) -> int:
        return len(self.answer.calls) - len(self.calls) if self.answer else 0

    @property
    def length(self) -> int:
        calls = sum(len(call.arguments) for call in self.calls)
        return len(self.text) + len(self.thinking) + len(self.reply.error) + calls


@dataclass(frozen=True)
class ShownAnswers:
    section: Section

    @cached_property
    def sides(self) -> dict[str, Side | None]:
        (old, new), (old_answer, new_answer) = self.section.replies, self.section.replies.answers
        return {
            "old": Side(old, new_answer) if old else None,
            "new": Side(new, old_answer) if new else None,
        }

    @property
    def differ(self) -> bool:
        return self.section.replies.differ

    @property
    def question(self) -> str:
        request = self.section.requests[1] or self.section.requests[0]
        return last_question(request.body.value) if request else ""

    @property
    def is_same(self) -> bool:
        return all(self.section.replies) and not self.differ

    @cached_property
    def needs_a_look(self) -> bool:
        """The request changed, or the model called other tools, or the answer broke."""
        replies = self.section.replies
        old, new = ([call.name for call in each.calls] if each else [] for each in replies.answers)
        return (
            old != new or bool(replies.new_problems) or not all(map(is_quiet, self.section.blocks))
        )

    @property
    def length(self) -> int:
        return sum(side.length for side in self.sides.values() if side)


def answers_of(sections: list[Section]) -> dict[int, ShownAnswers]:
    """By the position of their request."""
    return {at: ShownAnswers(each) for at, each in enumerate(sections) if any(each.replies.answers)}
