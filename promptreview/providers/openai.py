"""OpenAI's chat completions and responses, and the many APIs that copy them."""

from promptreview.providers.provider import KeyFormat, Provider, RequiredEvent

PROVIDER = Provider(
    system_keys=["instructions"],
    message_list_keys=["messages", "input"],
    single_message_keys=["input"],
    prompt_keys=["prompt", "input"],
    request_keys=["model", "tools"],
    model_segments=["models", "engines"],
    behaviour_headers=["openai-beta"],
    message_keys=["role", "call_id"],
    instruction_roles=["system", "developer"],
    answer_roles=["assistant", "function_call", "reasoning"],
    result_roles=["tool", "function_call_output"],
    text_keys=["content", "text", "output", "refusal", "reasoning_content"],
    file_data_keys=["file_data"],
    typed_data_keys=["data"],
    media_type_keys=["format"],
    tool_list_keys=["tools", "functions"],
    tool_wrapper_keys=["function"],
    schema_keys=["parameters", "output_schema", "schema", "parsed"],
    argument_keys=["arguments"],
    call_id_keys=["id", "call_id", "tool_call_id"],
    optional_keys=["tool_calls", "function_call", "reasoning_content", "reasoning_details"],
    enum_paths=[
        "choices[].finish_reason",
        "finish_reason",
        "incomplete_details.reason",
        "response.status",
        "error.type",
        "error.code",
    ],
    common_content=[
        r"(output_|summary_|reasoning_)?text",
        r"function(_call)?",
        "reasoning",
        "message",
        r"response\.(?!failed|incomplete).+",
    ],
    element_type_keys=["type", "object"],
    token_map_keys=["top_logprobs"],
    event_type_keys=["type"],
    required_events=[
        RequiredEvent("response.created"),
        RequiredEvent("response.completed", ("response.incomplete", "response.failed")),
    ],
    answer_paths=[
        (r"\[type=response\.\w+\]\.response\.", ""),
        (r"\[type=response\.output_item\.\w+\]\.item\.|output\[.*?\]\.", "output[]."),
        (r"\[type=response\.content_part\.\w+\]\.part\.", "output[].content[]."),
        (r"output\[\]\.content\[.*?\]\.", "output[].content[]."),
        (r"\[object=chat\.completion\.chunk\]\.", ""),
        (r"choices\[\]\.delta\.", "choices[].message."),
    ],
    event_block_keys=["delta", "item", "part"],
    delta_text_keys=["content", "text", "reasoning"],
    block_index_keys=["index", "output_index", "content_index", "summary_index"],
    key_formats=[
        KeyFormat("an OpenAI key", "sk-", r"(?:(?:proj|svcacct|admin)-[\w-]{20,}|[A-Za-z0-9]{32,})")
    ],
)
