"""What a recording asked, to name it where its file name is a hash."""

import re

from promptreview.compare.chat.parts import chat_parts, questions_in
from promptreview.compare.matching.names import HASH_IN_NAME
from promptreview.formats.documents import Cassette, Document, Json, Prompt
from promptreview.formats.jsontext import compact, strings

_QUESTION_KEY = re.compile(r"(?i)message|question|query|prompt|text|content|input|utterance")


def what_was_asked(path: str, document: Document | None) -> str:
    if not HASH_IN_NAME.search(path.rpartition("/")[2]):
        return ""
    match document:
        case Prompt() if document.input is not None:
            asked = last_question(document.input) or _in_arguments(document.input)
            text = ": ".join(filter(None, (document.label, asked)))
        case Prompt():
            text = next(filter(None, map(last_question, document.outputs.values())), "")
        case Cassette():
            bodies = (each.request.body.value for each in document.interactions)
            text = next(filter(None, map(last_question, bodies)), "")
        case _:
            text = ""
    return " ".join(text[:1000].split())


def last_question(value: Json) -> str:
    return next(reversed(questions_in(chat_parts(value))), "")


def _in_arguments(arguments: Json) -> str:
    """The text that is named like a question, or else the one with most words."""
    texts = [(key, text) for key, text in strings(arguments) if text and key[:1] != "$"]
    named = [text for key, text in texts if _QUESTION_KEY.search(key)]
    if named:
        return named[-1]
    return max(
        (text for _, text in texts), key=lambda text: text.count(" "), default=""
    ) or compact(arguments)
