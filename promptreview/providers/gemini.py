"""Google's Gemini, through its own API or Vertex AI."""

from promptreview.providers.answer_format import AnswerFormat, CallPaths, UsagePaths
from promptreview.providers.provider import KeyFormat, Provider

_PARTS = "candidates[0].content.parts"
CONTENT = AnswerFormat(
    "candidates[].content.parts",
    marks=["candidates[].content", "candidates[].finishReason", "usageMetadata", "promptFeedback"],
    text=[f"{_PARTS}[thought!=true].text"],
    thinking=[f"{_PARTS}[thought=true].text"],
    calls=[CallPaths(f"{_PARTS}[].functionCall", arguments="args")],
    other_content=[f"{_PARTS}[].{key}" for key in ("inlineData", "fileData", "executableCode")],
    finish_reason=["candidates[0].finishReason", "promptFeedback.blockReason"],
    model=["modelVersion"],
    usage=UsagePaths(
        at=["usageMetadata"],
        input=["promptTokenCount", "toolUsePromptTokenCount"],
        output=["candidatesTokenCount", "thoughtsTokenCount"],
        cache_read=["cachedContentTokenCount"],
    ),
)

PROVIDER = Provider(
    system_keys=["systemInstruction", "system_instruction"],
    message_list_keys=["contents"],
    model_input_keys=["content", "contents", "instances"],
    inner_request_keys=["request", "requests", "generateContentRequest"],
    # As its SDKs take a request, which is what tests snapshot.
    config_keys=["config"],
    request_keys=["tools", "toolConfig", "generationConfig", "config"],
    model_segments=["models"],
    behaviour_headers=["x-vertex-ai-llm-request-type"],
    signature_prefixes=["x-goog-"],
    message_keys=["role", "parts"],
    answer_roles=["model"],
    text_keys=["text", "parts"],
    json_result_keys=["response"],
    typed_data_keys=["data"],
    media_type_keys=["mimeType", "mime_type"],
    tool_list_keys=["tools"],
    tool_group_keys=["functionDeclarations", "function_declarations"],
    schema_keys=["parameters", "parametersJsonSchema", "parameters_json_schema"],
    argument_keys=["args"],
    call_id_keys=["id"],
    answer_formats=[CONTENT],
    usage_keys=["usageMetadata"],
    failure_patterns=[
        "API.key.(not valid|invalid|expired)",
        "enable billing",
        '"(RESOURCE_EXHAUSTED|UNAVAILABLE|UNAUTHENTICATED)"',
    ],
    optional_keys=[
        "functionCall.args",
        "thought",
        "thoughtSignature",
        "thoughtsTokenCount",
        "toolUsePromptTokenCount",
        "toolUsePromptTokensDetails",
        "citationMetadata",
        "groundingMetadata",
        "urlContextMetadata",
        "logprobsResult",
        "finishMessage",
        "cachedContentTokenCount",
        "cacheTokensDetails",
    ],
    enum_paths=["candidates[].finishReason", "promptFeedback.blockReason", "error.status"],
    element_type_keys=["kind"],
    block_list_keys=["parts"],
    block_keys=[
        "functionCall",
        "function_call",
        "functionResponse",
        "inlineData",
        "fileData",
        "executableCode",
        "codeExecutionResult",
    ],
    block_index_keys=["index"],
    thinking_flag_keys=["thought"],
    answer_marks=[
        "candidates[].content.parts",
        "candidates[].finishReason",
        "candidates[].finish_reason",
        "promptFeedback usageMetadata",
    ],
    key_formats=[
        KeyFormat("a Google API key", "AIza", r"[\w-]{35}"),
        KeyFormat("a Google access token", "ya29.", r"[\w.-]{30,}"),
    ],
)
