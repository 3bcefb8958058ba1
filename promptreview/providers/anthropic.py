"""Anthropic's messages."""

from promptreview.providers.provider import KeyFormat, Provider, RequiredEvent, VersionRule

PROVIDER = Provider(
    system_keys=["system"],
    message_list_keys=["messages"],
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
    optional_keys=["citations"],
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
    key_formats=[KeyFormat("an Anthropic key", "sk-ant-", r"[\w-]{20,}")],
    version_rules=[VersionRule("api.anthropic.com", header="anthropic-version")],
)
