"""Cohere's two chat APIs, and its reranking."""

from promptreview.providers.answer_format import AnswerFormat, CallPaths, UsagePaths
from promptreview.providers.provider import Provider

_FAILED = ["ERROR", "ERROR_LIMIT", "ERROR_TOXIC", "TIMEOUT"]
CHAT = AnswerFormat(
    "message.content",
    marks=["[finish_reason=.+].message", "[type=message-start|content-delta]"],
    text=["message.content[].text", "delta.message.content.text"],
    thinking=[
        "message.tool_plan",
        "message.content[].thinking",
        "delta.message.tool_plan",
        "delta.message.content.thinking",
    ],
    calls=[
        CallPaths("message.tool_calls[]", "function.name", "function.arguments"),
        CallPaths(
            "[type=tool-call-(start|delta)]",
            "delta.message.tool_calls.function.name",
            "delta.message.tool_calls.function.arguments",
        ),
    ],
    finish_reason=["finish_reason", "delta.finish_reason"],
    usage=UsagePaths(
        at=["usage.billed_units", "delta.usage.billed_units"],
        input=["input_tokens"],
        output=["output_tokens"],
    ),
    failed=_FAILED,
)

FIRST_CHAT = AnswerFormat(
    "text",
    marks=["[generation_id=.+].text", "[event_type=stream-start|text-generation]"],
    text=["[event_type!=tool-calls-.+].text"],
    calls=[CallPaths("tool_calls[]", arguments="parameters")],
    finish_reason=["finish_reason"],
    usage=UsagePaths(at=["meta.billed_units"], input=["input_tokens"], output=["output_tokens"]),
    whole="[event_type=stream-end].response",
    failed=_FAILED,
)

PROVIDER = Provider(
    system_keys=["preamble"],
    single_message_keys=["message"],
    model_input_keys=["message", "texts", "documents"],
    prompt_keys=["message", "query"],
    property_keys=["parameter_definitions"],
    answer_formats=[CHAT, FIRST_CHAT],
    error_paths=["[type=message-end].delta.error"],
    failure_patterns=["internal server error"],
    optional_keys=["tool_plan", "citations", "documents", "search_queries", "search_results"],
    replaceable_keys=[("content", "tool_calls")],
    answer_marks=[
        "finish_reason message.role",
        "generation_id text",
        "event_type is_finished",
        "[type=(message|content|tool-plan|tool-call)-(start|delta|end)]",
    ],
    event_type_keys=["event_type"],
    element_type_keys=["event_type"],
)
