"""A stand-in for the model APIs that SDKs and frameworks call."""

import json

from tests.support import answers
from tests.support.builders import events
from tests.support.standin import StandIn

NAMED = {"id": "1", "model": "m", "created": 1, "created_at": 1}


class Model(StandIn):
    def answer(self, request):
        if request.path.endswith("/responses"):
            said = answers.responses_whole() | NAMED
            said["output"][0] |= {"id": "m", "role": "assistant", "status": "completed"}
            said["output"][0]["content"][0]["annotations"] = []
            said["usage"] = None
            return 200, said
        if request.path.endswith("/converse"):
            return 200, answers.bedrock_whole()
        if request.path.endswith("/messages"):
            return 200, answers.anthropic_whole() | NAMED | {"role": "assistant"}
        if b'"stream":true' in request.body.replace(b" ", b""):
            stream = events(*answers.chat_events()) + "data: [DONE]\n\n"
            return 200, stream.encode(), {"Content-Type": "text/event-stream"}
        return 200, answers.chat_whole() | NAMED


def captured(repository):
    """Each captured fixture's requests, by its file's name."""
    files = (repository.root / "fixtures").rglob("*.json")
    return {file.stem: json.loads(file.read_text())["requests"] for file in files}
