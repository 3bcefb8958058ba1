"""JSON that sits inside a string, laid out so that it can be read."""

import json
import re
from dataclasses import replace

from promptreview.compare.result import Block
from promptreview.compare.text.diff import diff_text
from promptreview.formats.documents import Json
from promptreview.formats.jsontext import unfold

_START = re.compile(r'\{\s*"|\[\s*[{"]')
_MOST_TRIES = 200
_decoder = json.JSONDecoder()


def holds_json(block: Block) -> bool:
    return any(re.search(r'\{\\?"', side or "") for side in (block.old, block.new))


def unfolded(block: Block) -> Block:
    old, new = (side and _unfold_text(side) for side in (block.old, block.new))
    hunks = diff_text(old or "", new or "").hunks if block.hunks else []
    if block.hunks and not hunks:
        return block  # The edit is in the JSON's own layout, which unfolding would hide.
    return replace(block, old=old, new=new, hunks=hunks, masked_hunks=[])


def _unfold_text(text: str) -> str:
    pieces, position, searched = [], 0, 0
    for _ in range(_MOST_TRIES):
        if not (start := _START.search(text, searched)):
            break
        try:
            value, end = _decoder.raw_decode(text, start.start())
            laid_out = json.dumps(_deep(value), indent=2, ensure_ascii=False)
        except (ValueError, RecursionError):
            searched = start.end()
            continue
        pieces += [text[position : start.start()], laid_out]
        position = searched = end
    return "".join([*pieces, text[position:]])


def _deep(value: Json) -> Json:
    value = unfold(value)
    if isinstance(value, dict):
        return {key: _deep(item) for key, item in value.items()}
    return [_deep(item) for item in value] if isinstance(value, list) else value
