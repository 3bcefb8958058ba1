"""The short answers that aimock and its like keep, and send in any provider's format."""

from promptreview.providers.answer_format import AnswerFormat, CallPaths
from promptreview.providers.provider import Provider

ANSWER = AnswerFormat(
    "content",
    marks=["toolCalls[].name", "tool_calls[].name"],
    text=["content"],
    calls=[CallPaths("toolCalls[]"), CallPaths("tool_calls[]")],
)

PROVIDER = Provider(
    answer_formats=[ANSWER],
    optional_keys=["toolCalls"],
    replaceable_keys=[("content", "toolCalls")],
)
