"""Sessions over a socket: OpenAI's Realtime, which answers as Responses does, and Gemini Live."""

from promptreview.providers.answer_format import AnswerFormat, CallPaths
from promptreview.providers.provider import Provider

LIVE = AnswerFormat(
    "serverContent.modelTurn",
    marks=["serverContent", "toolCall.functionCalls"],
    text=["serverContent.modelTurn.parts[thought!=true].text"],
    calls=[CallPaths("toolCall.functionCalls[]", arguments="args")],
    other_content=["serverContent.modelTurn.parts[].inlineData"],
)

PROVIDER = Provider(
    config_keys=["session", "setup"],
    answer_formats=[LIVE],
    answer_marks=["serverContent", "toolCall.functionCalls"],
    sent_frame_marks=[
        r"[type=\w*session\.update|response\.(create|cancel)]",
        r"[type=conversation\.item\.(create|retrieve|truncate|delete)]",
        r"[type=(in|out)put_audio_buffer\.(append|commit|clear)]",
        "setup.model setup.systemInstruction",
        "clientContent",
        "realtimeInput",
        "toolResponse.functionResponses",
    ],
)
