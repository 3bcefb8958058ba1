"""Amazon Bedrock's Converse and InvokeModel."""

from promptreview.providers.answer_format import AnswerFormat, CallPaths, UsagePaths
from promptreview.providers.provider import KeyFormat, ModelRoute, Provider, RequiredEvent

_BLOCKS = "output.message.content[]"
# The SDKs put each event under its name, and files saved from them keep that.
_WRAPPED = "contentBlockStart contentBlockDelta contentBlockStop messageStop metadata"
# Other APIs have a key of this name too, so its value has to be one of Bedrock's.
_STOPPED = "[stopReason=end_turn|tool_use|max_tokens|stop_sequence|guardrail_.+|content_filtered]"
CONVERSE = AnswerFormat(
    "output.message.content",
    marks=["output.message.content", "contentBlockIndex", "contentBlockDelta", _STOPPED],
    text=[f"{_BLOCKS}.text", f"{_BLOCKS}.citationsContent.content[].text", "delta.text"],
    thinking=[f"{_BLOCKS}.reasoningContent.reasoningText.text", "delta.reasoningContent.text"],
    calls=[
        CallPaths(f"{_BLOCKS}.toolUse", arguments="input"),
        CallPaths("[start.toolUse.name=.+]", "start.toolUse.name", position="contentBlockIndex"),
        CallPaths(
            "[delta.toolUse.input=.+]",
            arguments="delta.toolUse.input",
            position="contentBlockIndex",
        ),
    ],
    other_content=[f"{_BLOCKS}.image", "start.image"],
    finish_reason=["stopReason"],
    event_wrappers=_WRAPPED.split(),
    usage=UsagePaths(
        at=["usage"],
        input=["inputTokens", "cacheReadInputTokens", "cacheWriteInputTokens"],
        output=["outputTokens"],
        read_as=("aws", "default", "usage"),
    ),
)

# Titan's and Llama's own bodies. Other models answer InvokeModel as their makers' APIs do.
INVOKE = AnswerFormat(
    "outputText",
    marks=["outputText", "results[].outputText", "generation_token_count"],
    text=["outputText", "results[0].outputText", "generation"],
    finish_reason=["completionReason", "results[0].completionReason", "stop_reason"],
    usage=UsagePaths(
        at=["amazon-bedrock-invocationMetrics"],
        input=["inputTokenCount"],
        output=["outputTokenCount"],
    ),
)

PROVIDER = Provider(
    cache_marker_keys=["cachePoint"],
    system_keys=["system"],
    message_list_keys=["messages"],
    prompt_keys=["inputText"],
    model_input_keys=["inputText"],
    model_hosts=[r"bedrock-(agent-)?runtime(-fips)?\.[\w-]+\.amazonaws\.com"],
    model_routes=[
        ModelRoute("/model/.+/converse(-stream)?", ("promptVariables",)),
        ModelRoute("/model/.+/invoke(-with-response-stream)?", ("promptVariables",)),
        ModelRoute("/retrieveAndGenerate(Stream)?", ("input.text",)),
        ModelRoute("/agentAliases/[^/]+/sessions/[^/]+/text", ("inputText", "sessionState")),
        ModelRoute("/agents/[^/]+", ("foundationModel",)),
        ModelRoute("/flows/[^/]+/aliases/[^/]+", ("inputs[].nodeName",)),
    ],
    request_keys=["toolConfig"],
    model_segments=["model"],
    behaviour_headers=[
        "x-amz-target",
        "x-amzn-bedrock-guardrailidentifier",
        "x-amzn-bedrock-guardrailversion",
        "x-amzn-bedrock-trace",
        "x-amzn-bedrock-performanceconfig-latency",
        "x-amzn-bedrock-service-tier",
        "x-amzn-sagemaker-target-model",
        "x-amzn-sagemaker-target-variant",
        "x-amzn-sagemaker-inference-component",
    ],
    incidental_headers=[r"amz-sdk-.*|x-amz-(date|content-sha256)"],
    signing_parameters=[r"x-amz-(algorithm|credential|date|expires|signedheaders|signature)"],
    message_keys=["role"],
    text_keys=["content", "text"],
    json_result_keys=["json"],
    file_data_keys=["bytes"],
    tool_list_keys=["tools"],
    config_keys=["toolConfig"],
    tool_wrapper_keys=["toolSpec"],
    schema_keys=["inputSchema"],
    argument_keys=["input"],
    call_id_keys=["toolUseId"],
    call_marker_keys=["toolUseId"],
    answer_formats=[CONVERSE, INVOKE],
    failure_patterns=["(throttling|serviceUnavailable|internalServer|modelTimeout)Exception"],
    error_events=[r"\w+Exception"],
    optional_keys=[
        "toolUse",
        "reasoningContent",
        "cacheReadInputTokens",
        "cacheWriteInputTokens",
        "cacheDetails",
        "additionalModelResponseFields",
    ],
    enum_paths=["stopReason", "completionReason", "__type"],
    block_list_keys=["content"],
    block_keys=["toolUse", "toolResult", "reasoningContent", "citationsContent"],
    required_events=[
        RequiredEvent("messageStart"),
        RequiredEvent("messageStop"),
        RequiredEvent("metadata"),
    ],
    answer_paths=[(r"\[\w+=(metadata|messageStop)\]\.", "")],
    event_block_keys=["delta"],
    delta_text_keys=["text"],
    block_index_keys=["contentBlockIndex"],
    padding_keys=["p"],
    answer_marks=[
        "output.message stopReason",
        "messageStart.role",
        "contentBlockDelta.delta",
        "contentBlockStart.start",
        "contentBlockStop",
        "messageStop.stopReason",
        "contentBlockIndex",
    ],
    key_formats=[
        KeyFormat("an AWS access key", "AKIA", r"[A-Z0-9]{16}"),
        # Not ASIAN… or ASIAPAC…, which are words.
        KeyFormat("a temporary AWS key", "ASIA", r"(?!N|PAC)[A-Z0-9]{16}"),
        KeyFormat("an AWS session token", "IQoJb3JpZ2lu", r"[A-Za-z0-9+/%]{80,}=*"),
        KeyFormat("a Bedrock key", "ABSKQmVkcm9ja0FQSUtleS", r"[A-Za-z0-9+/]{40,}=*"),
        KeyFormat("a temporary Bedrock key", "bedrock-api-key-", r"[A-Za-z0-9+/]{80,}=*"),
    ],
)
