"""What a scheduled re-record came to, in the same words on the server and without one."""

from collections.abc import Iterable

from promptreview.compare.findings import Finding
from promptreview.wording import count, shorten

NOT_CHECKED, FAILED_RECORDING = "not checked", "failed recording"
DELETED = "the suite deleted it and did not record it again"


def why_recording_failed(findings: Iterable[Finding]) -> str:
    """Empty if it did not. A failed recording says nothing about the API, so it is no drift."""
    failures = (each for each in findings if each.details.get("failed_recording"))
    return next((shorten(f"{each.where}: {each.message}", 300) for each in failures), "")


def night_summary(
    *, checked: int, drifted: int, not_checked: int, earlier: int = 0, ended: int = 0
) -> str:
    pieces = []
    # "0 drifted" would read as good news when nothing was checked.
    if checked:
        pieces += [f"{count(checked, 'cassette')} recorded again", f"{drifted:,} drifted"]
    if not_checked:
        pieces.append(f"{count(not_checked, 'cassette')} not checked")
    pieces = pieces or ["no cassette was recorded again"]
    if earlier:
        pieces.append(f"{earlier:,} drifted on earlier nights")
    if ended:
        pieces.append(f"the drift of {ended:,} has ended since")
    return "; ".join(pieces)
