"""Which untracked files may leave the machine. A fixtures folder may hold customers' data too."""

from pathlib import Path

from promptreview import formats, limits
from promptreview.formats.answers import is_answer_alone
from promptreview.formats.documents import Captured, Cassette, Prompt, Snapshot


def is_in_a_recording_format(file: Path) -> bool:
    if not file.is_file() or file.stat().st_size > limits.FILE_BYTES:
        return False
    match document := formats.read(file.read_bytes(), file.name):
        case Captured():
            return bool(document.interactions)
        case Cassette():
            # A batch or a log holds requests and answers too, and no test need have written it.
            over_http = (each.request.method and each.response for each in document.interactions)
            return any(over_http) or is_answer_alone(document)
        case Snapshot():
            # Any list of names and types reads as calls too.
            return bool(document.context) or any(call.arguments for call in document.calls)
        case Prompt():
            return document.kind == "prompt" or bool(document.header)
    return False
