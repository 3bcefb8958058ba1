"""Seeded cassettes in the shape of the largest real suite found, pydantic-ai's.

1,406 files and 157 MB: median 6 KB, 99th percentile 2.3 MB, largest 4.2 MB. As there, 88% of the
bytes are long base64 strings, and the rest is 900,000 short lines: headers, tools and embeddings.
"""

import base64
import json
import math
import random
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import yaml

FILES = 1406
_QUANTILES = (
    (0, 1.2e3),
    (0.5, 6e3),
    (0.8, 2.4e4),
    (0.92, 1.4e5),
    (0.97, 1.45e6),
    (0.99, 2.3e6),
    (1, 4.2e6),
)
_WITH_AN_IMAGE = 140_000
_PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"
_SENT_HEADERS = ["accept", "accept-encoding", "connection", "content-length", "host"]
_ANSWERED_HEADERS = ["alt-svc", "connection", "content-length", "date", "vary", "x-request-id"]
_letters = random.Random(0)
WORDS = [
    "".join(_letters.choices("etaoinshrdlucmfwyp", k=_letters.randint(2, 9))) for _ in range(4000)
]
# Zipf's law, so that the text repeats words as prose does.
_CUMULATIVE = [math.log(rank + 2) for rank in range(len(WORDS))]


def prose(chance: random.Random, size: int) -> str:
    words = chance.choices(WORDS, cum_weights=_CUMULATIVE, k=size // 6 + 1)
    return "".join(
        word + (".\n" if number % 14 == 13 else " ") for number, word in enumerate(words)
    )


def sizes() -> Iterator[int]:
    for index in range(FILES):
        share = index / (FILES - 1)
        (low, small), (high, large) = next(
            pair for pair in pairwise(_QUANTILES) if share <= pair[1][0]
        )
        yield int(small * (large / small) ** ((share - low) / (high - low)))


def _tool(chance: random.Random) -> dict[str, Any]:
    properties = {word: {"type": "string"} for word in chance.choices(WORDS, k=4)}
    schema = {"type": "object", "properties": properties, "required": list(properties)}
    function = {
        "name": "_".join(properties),
        "description": prose(chance, 30),
        "parameters": schema,
    }
    return {"type": "function", "function": function}


def _headers(chance: random.Random, names: list[str]) -> dict[str, list[str]]:
    return {name: [f"{chance.getrandbits(40):x}"] for name in names}


def _interaction(chance: random.Random, size: int, index: int) -> dict[str, Any]:
    messages: list[Any] = [
        {"role": "system", "content": f"RULE-0 {prose(chance, min(size // 12, 2000))}"},
        {"role": "user", "content": prose(chance, 100)},
    ]
    tools = [_tool(chance) for _ in range(min(size // 1000, 15))]
    request = {"model": "m", "messages": messages, "tools": tools}
    head = {
        "id": f"chatcmpl-{chance.getrandbits(96):x}",
        "created": 1_750_000_000 + index,
        "model": "m",
    }
    usage = {"prompt_tokens": 10, "completion_tokens": 20, "total_tokens": 30}
    message = {"role": "assistant", "content": prose(chance, min(size // 12, 4000))}
    choice = {"index": 0, "finish_reason": "stop", "message": message}
    response: dict[str, Any] = {"parsed_body": head | {"choices": [choice], "usage": usage}}
    rest = size - 15_000
    if size > _WITH_AN_IMAGE:
        image = base64.b64encode(_PNG + chance.randbytes(rest * 3 // 4)).decode()
        part = {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{image}"}}
        messages.append({"role": "user", "content": [part]})
    elif rest > 1000 and index % 3:
        vector = [round(chance.uniform(-1, 1), 5) for _ in range(rest // 12)]
        response = {"parsed_body": {"data": [{"embedding": vector}], "usage": usage}}
    elif rest > 1000:
        chunks = (
            head | {"choices": [{"index": 0, "delta": {"content": word}, "finish_reason": None}]}
            for word in chance.choices(WORDS, k=rest // 215)
        )
        response = {"body": {"string": "".join(f"data: {json.dumps(c)}\n\n" for c in chunks)}}
    return {
        "request": {
            "method": "POST",
            "uri": "https://api.test/v1/chat/completions",
            "headers": _headers(chance, _SENT_HEADERS),
            "parsed_body": request,
        },
        "response": {
            "status": {"code": 200, "message": "OK"},
            "headers": _headers(chance, _ANSWERED_HEADERS),
            **response,
        },
    }


def write(folder: Path, scale: int) -> list[Path]:
    """The files, smallest first within each copy. The copies differ in one word."""
    chance, files = random.Random(1), []
    for index, size in enumerate(sizes()):
        cassette = {"interactions": [_interaction(chance, size, index)], "version": 1}
        text = yaml.dump(cassette, Dumper=yaml.CSafeDumper, width=120)
        for copy in range(scale):
            file = (
                folder
                / f"cassettes/suite_{copy}/test_module_{index % 60}"
                / f"test_model_behaviour_{index}[provider].yaml"
            )
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text.replace("RULE-0", f"RULE-0 copy {copy}"))
            files.append(file)
    return files


def edit(file: Path, marker: str) -> bytes:
    data = file.read_bytes().replace(b"RULE-0", f"RULE-0 {marker}".encode(), 1)
    # Recorded again, so the responses differ too, in their ids and counts.
    data = data.replace(b": 1750", b": 1751").replace(b"total_tokens: ", b"total_tokens: 1")
    file.write_bytes(data)
    return data
