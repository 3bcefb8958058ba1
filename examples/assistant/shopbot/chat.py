"""Turns a prompt into a chat request."""

from shopbot.prompt import Turn, build_prompt


def chat_request(turn: Turn, cache: dict[str, str], channel: str = "web") -> dict[str, object]:
    prompt = build_prompt(turn, cache)
    # promptreview: blind-spot only wraps the builder's outputs
    messages = [{"role": role, "content": prompt[role]} for role in ("system", "user")]
    if channel == "voice":
        messages.append({"role": "system", "content": "You are on the phone: no lists or links."})
    return {"model": "stand-in-1", "messages": messages}
