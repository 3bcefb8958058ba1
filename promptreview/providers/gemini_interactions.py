"""Gemini's Interactions API. An answer has `steps`; in the API's first form it had `outputs`."""

from promptreview.providers.answer_format import AnswerFormat, CallPaths, UsagePaths
from promptreview.providers.provider import ModelRoute, Provider, RequiredEvent

_MEDIA = "image|audio|video|document"
_NO_CALL = f"model_output|(user|system)_input|thought.*|text.*|.+_result|{_MEDIA}"
_BUILT_IN = (
    "(google_(search|maps)|(file|tool)_search|url_context|code_execution|retrieval|processing)_call"
)
_CLOSING = "[event_type=interaction.completed?].interaction"
_SAID = "[type=model_output].content"


def _calls(event: str = "", key: str = "") -> list[CallPaths]:
    """For a step by itself, or for one under `key` of an event, which has its position."""
    step = f"{key}." if key else ""
    at = f"{event}[{step}type!={_NO_CALL}]"
    named = CallPaths(f"{at}[{step}name=.+]", f"{step}name", f"{step}arguments", id=f"{step}id")
    typed = named._replace(name=f"{step}type")
    unknown = typed._replace(arguments=key, without=("type", "id", "signature"))
    return [
        typed._replace(at=f"{at}[{step}type={_BUILT_IN}]", run_by_provider=True),
        named,
        unknown._replace(at=f"{at}[{step}type=.+_call]"),
        unknown._replace(at=f"{at}[{step}type=.+]", is_call=False),
    ]


_STATUS = "[status=completed|requires_action|incomplete|failed]"
_MARKS = [
    "[object=interaction]",
    f"{_STATUS}.steps[type=model_output|function_call|thought]",
    f"{_STATUS}.outputs[type=text|function_call|thought]",
    "[status=.+].usage.total_input_tokens",
    r"[event_type=interaction\.(created|start|completed?)].interaction",
    r"[event_type=(step|content)\.(start|delta|stop)][index=.+]",
]
INTERACTION = AnswerFormat(
    "steps",
    marks=_MARKS,
    text=[
        f"steps{_SAID}[].text",
        f"step{_SAID}[].text",
        "outputs[type=text].text",
        "delta[type=text].text",
    ],
    thinking=[
        *(f"{holder}[type=thought].summary[].text" for holder in ("steps", "step", "outputs")),
        "delta[type=thought_summary].content.text",
    ],
    items=["steps[]", "outputs[]", "[event_type=.+]"],
    calls=[
        *_calls(),
        *_calls("[event_type=step.start]", "step"),
        *_calls("[event_type=content.delta]", "delta"),
        CallPaths("[event_type=step.delta]", arguments="delta.arguments"),
    ],
    other_content=[
        f"{holder}[type={_MEDIA}]"
        for holder in (f"steps{_SAID}", f"step{_SAID}", "outputs", "delta")
    ],
    finish_reason=[
        "[event_type!=.+].status",
        "[status!=in_progress|queued].status",
        f"{_CLOSING}.status",
    ],
    model=["model", "interaction.model"],
    usage=UsagePaths(
        at=["metadata.total_usage", "usage", "interaction.usage"],
        input=["total_input_tokens", "total_tool_use_tokens"],
        output=["total_output_tokens", "total_thought_tokens"],
        cache_read=["total_cached_tokens"],
    ),
    whole=_CLOSING,
    not_ready=["queued", "in_progress", "cancelled", "requires_continuation"],
    failed=["failed"],
)

PROVIDER = Provider(
    stored_context_keys=["previous_interaction_id"],
    message_list_keys=["input"],
    single_message_keys=["input"],
    block_types=["text", *_MEDIA.split("|")],
    model_routes=[ModelRoute(r"/v1\w*/(.+/)?interactions", ("agent",))],
    request_keys=["generation_config"],
    behaviour_headers=["api-revision"],
    message_types=["user_input", "system_input", "model_output"],
    user_types=["user_input"],
    instruction_roles=["system_input"],
    answer_roles=["model_output", "thought"],
    result_roles=["function_result"],
    text_keys=["result"],
    answer_formats=[INTERACTION],
    error_paths=["[status=failed].errors", "steps[type=model_output].error"],
    optional_keys=[
        "steps[type=thought].summary",
        "steps[type=thought].signature",
        "continuation_token",
        "total_thought_tokens",
        "total_cached_tokens",
        "total_tool_use_tokens",
        "cached_tokens_by_modality",
        "output_tokens_by_modality",
        "tool_use_tokens_by_modality",
        "grounding_tool_count",
    ],
    enum_paths=["interaction.status"],
    common_content=["model_output", "user_input", "thought(_summary|_signature)?"],
    event_type_keys=["event_type"],
    required_events=[RequiredEvent("interaction.completed", ("error",))],
    answer_paths=[
        (r"\[event_type=interaction\.\w+\]\.interaction\.", ""),
        (r"\[event_type=step\.start\]\.step\.|steps\[.*?\]\.", "steps[]."),
    ],
    event_block_keys=["step", "delta"],
    answer_marks=_MARKS,
)
