"""A local stand-in for a chat API. Like a real one, it never gives the same answer twice."""

import json
import random
import time
import uuid

from tests.support.standin import StandIn

SENTENCE = "we will look into your order and come back to you today with a refund"


class Provider(StandIn):
    def __init__(self):
        super().__init__()
        self.random = random.Random(1)
        # Tests replace these to make the provider drift.
        self.alter = lambda payload: payload
        self.status = None

    def answer(self, request):
        if self.status or request.json["model"] == "missing":
            error = {
                "error": {
                    "message": f"No {uuid.uuid4()}",
                    "type": "invalid_request_error",
                    "code": None,
                }
            }
            return self.status or 404, self.alter(error)
        words = self.random.sample(SENTENCE.split(), self.random.randint(4, 12))
        head = {
            "id": f"chatcmpl-{uuid.uuid4().hex}",
            "created": int(time.time()),
            "model": "stand-in-1",
        }
        usage = {
            "usage": {
                "prompt_tokens": 90,
                "completion_tokens": len(words),
                "total_tokens": 90 + len(words),
            }
        }
        if not request.json.get("stream"):
            choice = {
                "index": 0,
                "message": {"role": "assistant", "content": " ".join(words)},
                "finish_reason": "stop",
            }
            return 200, self.alter(head | {"choices": [choice]} | usage)
        chunks = [
            head
            | {"choices": [{"index": 0, "delta": {"content": f"{word} "}, "finish_reason": None}]}
            for word in words
        ]
        chunks.append(
            head | {"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]} | usage
        )
        events = "".join(f"data: {json.dumps(self.alter(chunk))}\n\n" for chunk in chunks)
        return 200, (events + "data: [DONE]\n\n").encode(), {"Content-Type": "text/event-stream"}
