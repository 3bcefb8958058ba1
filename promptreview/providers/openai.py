"""OpenAI's chat completions and responses, and the many APIs that copy them."""

from promptreview.providers.answer_format import AnswerFormat, CallPaths, UsagePaths
from promptreview.providers.provider import KeyFormat, ModelRoute, Provider, RequiredEvent

CHAT = AnswerFormat(
    "choices[].message.content",
    marks=["choices[].message", "choices[].delta", "[object=(chat.|text_)completion.*]"],
    text=[
        "choices[0].text",
        *(
            f"choices[0].{holder}.{key}"
            for holder in ("message", "delta")
            for key in ("content", "content[].text", "refusal", "audio.transcript")
        ),
    ],
    refusal=["choices[0].message.refusal", "choices[0].delta.refusal"],
    thinking=[
        f"choices[0].{holder}.{key}"
        for holder in ("message", "delta")
        for key in ("reasoning", "reasoning_content")
    ],
    calls=[
        paths
        for holder in ("choices[0].message", "choices[0].delta")
        for paths in (
            CallPaths(f"{holder}.tool_calls[type!=custom]", "function.name", "function.arguments"),
            CallPaths(
                f"{holder}.tool_calls[type=custom]", "custom.name", "custom.input", takes_json=False
            ),
            CallPaths(f"{holder}.function_call"),
        )
    ],
    other_content=["choices[].message.audio", "choices[].message.images", "choices[].delta.images"],
    finish_reason=["choices[0].finish_reason"],
    model=["model"],
    usage=UsagePaths(
        at=["usage", "x_groq.usage"],
        input=["prompt_tokens"],
        output=["completion_tokens"],
        total=["total_tokens"],
        read_as=("openai", "chat", "usage"),
    ),
    failed=["error"],
)

_NOT_ARGUMENTS = ("type", "name", "id", "call_id", "status", "caller", "created_by", "execution")
_RESULTS = ("result", "results", "outputs", "container_id", "fingerprint")
_NO_CALL = (
    "message|reasoning|.+_output|compaction|mcp_list_tools|mcp_approval_response|additional_tools"
    "|reasoning_deadline|current_time_reminder|configuration_update"
)
_BUILT_IN = "((web|file|x)_search|code_interpreter|image_generation|clock)_call|program"


def _item(at: str, name: str = "type") -> CallPaths:
    """Each kind of item has its own keys for what it does, so all of them are its arguments."""
    return CallPaths(at, name, "", _NOT_ARGUMENTS)


_REFUSAL = ["output[type=message].content[].refusal", "[type=response.refusal.delta].delta"]
_CLOSING = "[type=response.(completed|incomplete|failed|done)].response"
_ITEM_DONE = "[type=response.output_item.done].item"
RESPONSE = AnswerFormat(
    "output[].content",
    marks=["[object=response]", r"[type=response\..+]", "output[type=message|function_call]"],
    text=[
        "output[type=message].content[].text",
        "[type=response.output_text.delta].delta",
        *_REFUSAL,
    ],
    refusal=_REFUSAL,
    thinking=["output[].summary[].text", "[type=response.reasoning_summary_text.delta].delta"],
    items=[f"{holder}[type!={_NO_CALL}]" for holder in ("output", _ITEM_DONE)],
    calls=[
        # It was counted when the model asked for approval.
        CallPaths("[type=mcp_call][approval_request_id=.+]", run_by_provider=True),
        CallPaths("[type=function_call|mcp_call|mcp_approval_request]"),
        CallPaths("[type=custom_tool_call]", arguments="input", takes_json=False),
        *(
            CallPaths(at, "type", "", (*_NOT_ARGUMENTS, *_RESULTS), run_by_provider=True)
            for at in (
                f"[type={_BUILT_IN}]",
                "[execution=server]",
                "[environment.type=container_reference]",
            )
        ),
        _item("[name=.+]", "name"),
        # To delete a file is another deed than to change it.
        _item("[type=.+_call]", "type operation.type"),
        _item("[type=.+]")._replace(is_call=False),
    ],
    other_content=["output[type!=message|reasoning]", "item[type!=message|reasoning]"],
    finish_reason=["incomplete_details.reason", "status", f"{_CLOSING}.status"],
    model=["model", "response.model"],
    usage=UsagePaths(
        at=["usage", "response.usage"],
        input=["input_tokens"],
        output=["output_tokens"],
        total=["total_tokens"],
        read_as=("openai", "responses", "usage"),
    ),
    whole=_CLOSING,
    not_ready=["queued", "in_progress", "cancelled"],
    failed=["failed"],
)

PROVIDER = Provider(
    stored_context_keys=["previous_response_id", "conversation"],
    system_keys=["instructions"],
    message_list_keys=["messages", "input"],
    single_message_keys=["input"],
    prompt_keys=["prompt", "input"],
    model_input_keys=["prompt", "input"],
    model_hosts=[r"api\.openai\.com"],
    model_routes=[
        ModelRoute("/responses(/compact|/input_tokens)?", ("prompt.id", "previous_response_id")),
        ModelRoute("/conversations(/[^/]+/items)?", ("items[].role", "items[].call_id")),
        ModelRoute("/(assistants|agents)(/[^/]+)?|/threads(/[^/]+)?/runs", ("instructions",)),
        ModelRoute("/threads/[^/]+/(messages|runs/[^/]+/submit_tool_outputs)", ("tool_outputs",)),
        ModelRoute("/realtime/(sessions|client_secrets)", ("instructions", "session.instructions")),
        ModelRoute("/chat/completions|/v1/(completions|embeddings|moderations)"),
        ModelRoute("/images/(generations|edits)|/audio/(speech|transcriptions|translations)"),
    ],
    request_keys=["model", "tools"],
    model_segments=["models", "engines"],
    behaviour_headers=["openai-beta"],
    # The account that pays, which differs between machines as the key does.
    incidental_headers=[r"openai-(organization|project)"],
    message_keys=["role", "call_id"],
    instruction_roles=["system", "developer"],
    answer_roles=["assistant", "function_call", "reasoning"],
    result_roles=["tool", "function_call_output"],
    text_keys=["content", "text", "output", "refusal", "reasoning_content"],
    file_data_keys=["file_data", "result"],
    typed_data_keys=["data"],
    media_type_keys=["format"],
    tool_list_keys=["tools", "functions"],
    tool_wrapper_keys=["function"],
    schema_keys=["parameters", "output_schema", "schema", "parsed"],
    property_keys=["properties"],
    argument_keys=["arguments"],
    call_id_keys=["id", "call_id", "tool_call_id"],
    call_marker_keys=["call_id", "execution"],
    answer_formats=[CHAT, RESPONSE],
    usage_keys=["usage"],
    error_paths=["error", "choices[].error"],
    failure_patterns=[
        "(incorrect|invalid|wrong).api.key",
        "insufficient.(quota|credits|balance)|billing.hard.limit|no credit",
        "rate.limit|server_error",
        r'"code": ?"?(40[123]|429|5\d\d)\b',
    ],
    optional_keys=[
        "tool_calls",
        "function_call",
        "reasoning_content",
        "reasoning_details",
        "message.reasoning",
        "annotations",
        "refusal",
        "audio",
        "images",
        "executed_tools",
    ],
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
    error_events=["error", r"response\.failed"],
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
    event_block_keys=["delta", "item", "part", "action", "operation"],
    delta_text_keys=["content", "text", "reasoning"],
    block_index_keys=["index", "output_index", "content_index", "summary_index"],
    answer_marks=[
        r"[object=(chat\.|text_)completion(\.chunk)?]",
        "choices[].delta",
        "choices[].message.role",
        "choices[].finish_reason",
        "[object=response] output",
        r"[type=response\..+]",
        "[object=list] data[].embedding",
    ],
    key_formats=[
        KeyFormat("an OpenAI key", "sk-", r"(?:(?:proj|svcacct|admin)-[\w-]{20,}|[A-Za-z0-9]{32,})")
    ],
)
