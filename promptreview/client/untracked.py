"""Which untracked files may leave the machine. A fixtures folder may hold customers' data too."""

from pathlib import Path

from promptreview import formats, limits
from promptreview.formats.documents import Captured, Cassette, Prompt, Snapshot
from promptreview.formats.recorded import is_http_recording


def is_in_a_recording_format(file: Path) -> bool:
    if not file.is_file() or file.stat().st_size > limits.FILE_BYTES:
        return False
    match document := formats.read(file.read_bytes(), file.name):
        case Captured():
            return bool(document.interactions)
        case Cassette():
            return is_http_recording(document)
        case Snapshot():
            # Any list of names and types reads as calls too.
            return bool(document.context) or any(call.arguments for call in document.calls)
        case Prompt():
            return document.kind == "prompt" or bool(document.header)
    return False
