"""Anthropic's messages."""

from promptreview.providers.answer_format import AnswerFormat, CallPaths, UsagePaths
from promptreview.providers.provider import (
    KeyFormat,
    ModelRoute,
    Provider,
    RequiredEvent,
    VersionRule,
)

_NAME, _INPUT = "content_block.name", "content_block.input"
MESSAGE = AnswerFormat(
    "content",
    marks=["[type=message].content", "[type=message_start|content_block_delta]"],
    text=["content[type=text].text", "content_block.text", "delta.text"],
    thinking=["content[].thinking", "delta.thinking"],
    calls=[
        CallPaths("content[type=(mcp_)?tool_use]", arguments="input"),
        CallPaths("content[type=.+_tool_use]", arguments="input", run_by_provider=True),
        CallPaths("[content_block.type=(mcp_)?tool_use]", _NAME, _INPUT),
        CallPaths("[content_block.type=.+_tool_use]", _NAME, _INPUT, run_by_provider=True),
        CallPaths("[delta.type=input_json_delta]", arguments="delta.partial_json"),
    ],
    other_content=["content[type!=text|.*thinking]", "content_block[type!=text|.*thinking]"],
    finish_reason=["stop_reason", "delta.stop_reason"],
    model=["model", "message.model"],
    usage=UsagePaths(
        at=["usage", "message.usage"],
        input=["input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"],
        output=["output_tokens"],
        read_as=("anthropic", "default", "usage"),
    ),
    refused=["refusal"],
)

PROVIDER = Provider(
    cache_marker_keys=["cache_control"],
    system_keys=["system"],
    message_list_keys=["messages"],
    model_hosts=[r"api\.anthropic\.com"],
    model_routes=[ModelRoute("/v1/messages"), ModelRoute("/v1/agents(/[^/]+)?", ("system",))],
    inner_request_keys=["requests", "params"],
    request_keys=["model", "tools"],
    behaviour_headers=["anthropic-version", "anthropic-beta"],
    message_keys=["role"],
    text_keys=["content", "text", "thinking"],
    typed_data_keys=["data"],
    media_type_keys=["media_type"],
    tool_list_keys=["tools"],
    schema_keys=["input_schema"],
    argument_keys=["input"],
    call_id_keys=["id", "tool_use_id"],
    answer_formats=[MESSAGE],
    usage_keys=["usage"],
    failure_patterns=[
        "credit balance is too low",
        "reached your specified .*usage limits",
        "overloaded",
        r"\b(api|authentication|billing|permission|rate_limit|timeout)_error",
    ],
    optional_keys=[
        "citations",
        "server_tool_use",
        "container",
        "context_management",
        "iterations",
        "stop_details",
    ],
    enum_paths=["stop_reason", "error.type"],
    common_content=[
        "text",
        r"(redacted_)?thinking",
        r"(server_)?tool_use",
        "message",
        "ping",
        r"\w+_(start|delta|stop)",
    ],
    element_type_keys=["type"],
    event_type_keys=["type"],
    error_events=["error"],
    required_events=[
        RequiredEvent("message_start"),
        RequiredEvent("message_delta"),
        RequiredEvent("message_stop"),
    ],
    answer_paths=[
        (r"\[type=message_start\]\.message\.|\[type=message_delta\]\.(delta\.)?", ""),
        (r"\[type=content_block_start\]\.content_block\.|content\[.*?\]\.", "content[]."),
    ],
    event_block_keys=["content_block", "delta"],
    block_index_keys=["index"],
    answer_marks=[
        "[type=message] [role=assistant] content usage",
        "[type=message] [role=assistant] content stop_reason",
        "[type=(message|content_block)_(start|delta|stop)]",
    ],
    key_formats=[KeyFormat("an Anthropic key", "sk-ant-", r"[\w-]{20,}")],
    version_rules=[VersionRule("api.anthropic.com", header="anthropic-version")],
)
