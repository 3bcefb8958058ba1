"""Spans: OpenTelemetry's conventions for models, old and new, OpenInference's and the AI SDK's."""

from promptreview.providers.answer_format import AnswerFormat, CallPaths, UsagePaths
from promptreview.providers.provider import Provider

ANSWER = AnswerFormat(
    "output_messages[].parts",
    marks=["output_messages[]"],
    text=["output_messages[].parts[type=text].content", "output_messages[].content"],
    thinking=["output_messages[].parts[type=reasoning].content"],
    calls=[
        CallPaths("output_messages[].parts[type=tool_call]"),
        CallPaths("output_messages[].tool_calls[name=.+]"),
        CallPaths("output_messages[].tool_calls[].tool_call.function"),
    ],
    other_content=["output_messages[].parts[type!=text|reasoning]", "output_messages[].contents"],
    finish_reason=["output_messages[].finish_reason"],
    model=["response.model"],
    usage=UsagePaths(at=["usage"], input=["input_tokens"], output=["output_tokens"]),
)

PROVIDER = Provider(
    answer_formats=[ANSWER],
    span_attributes=[
        ("gen_ai.system_instructions", "request.system"),
        ("gen_ai.input.messages", "request.messages"),
        ("gen_ai.tool.definitions", "request.tools"),
        ("gen_ai.prompt", "request.prompt"),
        ("gen_ai.request", "request"),
        ("gen_ai.output.messages", "answer.output_messages"),
        ("gen_ai.completion", "answer.output_messages"),
        ("gen_ai.response", "answer.response"),
        ("gen_ai.usage", "answer.usage"),
        ("llm.input_messages", "request.messages"),
        ("llm.output_messages", "answer.output_messages"),
        ("llm.token_count", "answer.usage"),
        ("ai.prompt.messages", "request.messages"),
        ("ai.prompt.tools", "request.tools"),
        ("ai.response", "answer"),
        ("ai.usage", "answer.usage"),
    ],
)
