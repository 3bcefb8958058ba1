"""Ollama's own API."""

from promptreview.providers.answer_format import AnswerFormat, CallPaths, UsagePaths
from promptreview.providers.provider import Provider

ANSWER = AnswerFormat(
    "message.content",
    marks=["[done=.+].message.role", "[done=.+][response=.*]"],
    text=["message.content", "response"],
    thinking=["message.thinking", "thinking"],
    calls=[CallPaths("message.tool_calls[].function")],
    other_content=["message.images", "image"],
    finish_reason=["done_reason", "[done=true].done"],
    model=["model"],
    usage=UsagePaths(at=["[done=true]"], input=["prompt_eval_count"], output=["eval_count"]),
)

PROVIDER = Provider(
    single_message_keys=["prompt"],
    prompt_keys=["prompt"],
    file_data_keys=["images"],
    answer_formats=[ANSWER],
    usage_keys=["eval_count"],
    optional_keys=["thinking"],
    answer_marks=["model created_at done"],
    enum_paths=["done_reason"],
)
