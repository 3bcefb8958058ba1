"""One answer as each API sends it, whole and streamed.

The model says TEXT and calls each of `tools` with ARGUMENTS. It reads 20 tokens and writes 7.
"""

import json

from tests.support.builders import events

PIECES = ("I will ", "refund you.")
TEXT = "".join(PIECES)
ARGUMENTS = {"amount": 40}
HALVES = ('{"amo', 'unt": 40}')
WHOLE = "".join(HALVES)


def lines(*payloads):
    return "".join(json.dumps(payload) + "\n" for payload in payloads)


def chat_whole(*tools, model="gpt-4o-2024-08-06", arguments=WHOLE, text=TEXT):
    calls = [
        {"id": f"c{n}", "type": "function", "function": {"name": name, "arguments": arguments}}
        for n, name in enumerate(tools)
    ]
    message = {"role": "assistant", "content": text} | ({"tool_calls": calls} if calls else {})
    return {
        "object": "chat.completion",
        "model": model,
        "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": 20, "completion_tokens": 7, "total_tokens": 27},
    }


def chat_events(*tools):
    deltas = [{"content": piece} for piece in PIECES]
    for n, name in enumerate(tools):
        deltas.append({"tool_calls": [{"index": n, "id": f"c{n}", "function": {"name": name}}]})
    # The pieces of parallel calls may take turns.
    deltas += [
        {"tool_calls": [{"index": n, "function": {"arguments": half}}]}
        for half in HALVES
        for n in range(len(tools))
    ]
    choices = [{"index": 0, "delta": delta, "finish_reason": None} for delta in deltas]
    choices.append({"index": 0, "delta": {}, "finish_reason": "stop"})
    return [
        *({"choices": [choice], "usage": None} for choice in choices),
        {"choices": [], "usage": {"prompt_tokens": 20, "completion_tokens": 7}},
    ]


def responses_whole(*tools):
    calls = [{"type": "function_call", "name": name, "arguments": WHOLE} for name in tools]
    message = {"type": "message", "content": [{"type": "output_text", "text": TEXT}]}
    return {
        "object": "response",
        "status": "completed",
        "output": [message, *calls],
        "usage": {"input_tokens": 20, "output_tokens": 7},
    }


def responses_events(*tools):
    whole = responses_whole(*tools)
    return [
        {"type": "response.created", "response": {"status": "in_progress", "output": []}},
        *({"type": "response.output_text.delta", "delta": piece} for piece in PIECES),
        *({"type": "response.output_item.done", "item": item} for item in whole["output"]),
        {"type": "response.completed", "response": whole},
    ]


ANTHROPIC_USAGE = {"input_tokens": 5, "cache_read_input_tokens": 15, "output_tokens": 1}


def anthropic_whole(*tools):
    calls = [{"type": "tool_use", "id": "t", "name": name, "input": ARGUMENTS} for name in tools]
    return {
        "type": "message",
        "content": [{"type": "text", "text": TEXT}, *calls],
        "stop_reason": "end_turn",
        "usage": ANTHROPIC_USAGE | {"output_tokens": 7},
    }


def anthropic_events(*tools):
    def delta(index, **fields):
        return {"type": "content_block_delta", "index": index, "delta": fields}

    found = [{"type": "message_start", "message": {"usage": ANTHROPIC_USAGE}}]
    found += [delta(0, type="text_delta", text=piece) for piece in PIECES]
    for n, name in enumerate(tools, 1):
        block = {"type": "tool_use", "id": "t", "name": name, "input": {}}
        found.append({"type": "content_block_start", "index": n, "content_block": block})
        found += [delta(n, type="input_json_delta", partial_json=half) for half in HALVES]
    end = {"delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": 7}}
    return [*found, {"type": "message_delta", **end}, {"type": "message_stop"}]


def gemini_whole(*tools, text=TEXT):
    calls = [{"functionCall": {"name": name, "args": ARGUMENTS}} for name in tools]
    parts = [{"text": "Let me think.", "thought": True}, {"text": text}, *calls]
    return {
        "candidates": [{"content": {"parts": parts}, "finishReason": "STOP"}],
        "usageMetadata": {
            "promptTokenCount": 20,
            "candidatesTokenCount": 4,
            "thoughtsTokenCount": 3,
        },
    }


def gemini_events(*tools):
    first = {"candidates": [{"content": {"parts": [{"text": PIECES[0]}]}}]}
    return [first, gemini_whole(*tools, text=PIECES[1])]


def interaction_whole(*tools, text=TEXT):
    calls = [{"type": "function_call", "name": name, "arguments": ARGUMENTS} for name in tools]
    said = {"type": "model_output", "content": [{"type": "text", "text": text}]}
    return {
        "status": "completed",
        "steps": [{"type": "thought", "signature": "c2ln"}, said, *calls],
        "usage": {"total_input_tokens": 20, "total_output_tokens": 4, "total_thought_tokens": 3},
    }


def interaction_events(*tools):
    def event(kind, index, **fields):
        return {"event_type": f"step.{kind}", "index": index, **fields}

    found = [{"event_type": "interaction.created", "interaction": {"status": "in_progress"}}]
    found.append(event("start", 0, step={"type": "model_output"}))
    found += [event("delta", 0, delta={"type": "text", "text": piece}) for piece in PIECES]
    for n, name in enumerate(tools, 1):
        call = {"type": "function_call", "id": f"c{n}", "name": name, "arguments": {}}
        found.append(event("start", n, step=call))
    found += [
        event("delta", n, delta={"type": "arguments_delta", "arguments": half})
        for half in HALVES
        for n in range(1, len(tools) + 1)
    ]
    end = {"status": "completed", "usage": interaction_whole()["usage"]}
    return [*found, {"event_type": "interaction.completed", "interaction": end}]


def bedrock_whole(*tools):
    calls = [{"toolUse": {"toolUseId": "t", "name": name, "input": ARGUMENTS}} for name in tools]
    return {
        "output": {"message": {"content": [{"text": TEXT}, *calls]}},
        "stopReason": "end_turn",
        "usage": {"inputTokens": 20, "outputTokens": 7},
    }


def bedrock_events(*tools):
    found = [{"role": "assistant"}]
    found += [{"contentBlockIndex": 0, "delta": {"text": piece}} for piece in PIECES]
    for n, name in enumerate(tools, 1):
        found.append({"contentBlockIndex": n, "start": {"toolUse": {"name": name}}})
        found += [
            {"contentBlockIndex": n, "delta": {"toolUse": {"input": half}}} for half in HALVES
        ]
    return [*found, {"stopReason": "end_turn"}, {"usage": {"inputTokens": 20, "outputTokens": 7}}]


COHERE_END = {
    "finish_reason": "COMPLETE",
    "usage": {"billed_units": {"input_tokens": 20, "output_tokens": 7}},
}


def cohere_whole(*tools):
    calls = [{"function": {"name": name, "arguments": WHOLE}} for name in tools]
    return {
        "message": {"content": [{"type": "text", "text": TEXT}], "tool_calls": calls},
        **COHERE_END,
    }


def cohere_events(*tools):
    def event(kind, index=0, **message):
        return {"type": kind, "index": index, "delta": {"message": message}}

    found = [event("message-start"), *(event("content-delta", content={"text": p}) for p in PIECES)]
    for n, name in enumerate(tools):
        found.append(event("tool-call-start", n, tool_calls={"function": {"name": name}}))
        found += [
            event("tool-call-delta", n, tool_calls={"function": {"arguments": h}}) for h in HALVES
        ]
    return [*found, {"type": "message-end", "delta": COHERE_END}]


def ollama_whole(*tools, text=TEXT):
    calls = [{"function": {"name": name, "arguments": ARGUMENTS}} for name in tools]
    message = {"role": "assistant", "content": text, "tool_calls": calls}
    return {"message": message, "done": True, "prompt_eval_count": 20, "eval_count": 7}


def ollama_events(*tools):
    first = {"message": {"role": "assistant", "content": PIECES[0]}, "done": False}
    return [first, ollama_whole(*tools, text=PIECES[1])]


STREAMS = [
    chat_events,
    responses_events,
    anthropic_events,
    gemini_events,
    interaction_events,
    bedrock_events,
    cohere_events,
    ollama_events,
]
WHOLES = [
    chat_whole,
    responses_whole,
    anthropic_whole,
    gemini_whole,
    interaction_whole,
    bedrock_whole,
    cohere_whole,
    ollama_whole,
]


def body(make, *tools):
    made = make(*tools)
    if make is ollama_events:
        return lines(*made)
    return events(*made) if make in STREAMS else made
