"""The version of the comparison. What is derived from fixtures is stored with it."""

from pathlib import Path

from promptreview.hashing import sha256

_PACKAGE = Path(__file__).parents[1]
_SOURCES = (
    "compare/**/*.py",
    "flaws/**/*.py",
    "formats/**/*.py",
    "providers/*.py",
    "reporting/*.py",
    "credentials/*.py",
    "hygiene.py",
    "instructions.py",
    "wording.py",
)


def _source_hash() -> str:
    files = sorted(file for pattern in _SOURCES for file in _PACKAGE.glob(pattern))
    return sha256(b"".join(file.read_bytes() for file in files))


# A hash of the code, not a number, because somebody would forget to raise a number.
COMPARISON_VERSION = _source_hash()
