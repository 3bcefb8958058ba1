"""Two versions of one fixture, whatever their format."""

from collections import Counter

from promptreview import credentials, formats
from promptreview.compare.calls import call_block, compare_snapshots
from promptreview.compare.cassettes import compare_cassettes, report_undecodable, title
from promptreview.compare.findings import SEVERITIES, DistinctEdit
from promptreview.compare.prompts import compare_prompts, named_outputs, output_alone
from promptreview.compare.requests import body_alone
from promptreview.compare.result import Comparison, Section
from promptreview.compare.rules import Rules
from promptreview.errors import FormatError
from promptreview.formats.documents import Cassette, Document, Prompt, Snapshot, Unreadable
from promptreview.hashing import sha256

NO_FINDINGS = DistinctEdit(
    "no-findings", "no_findings", "info", "New bytes with no findings: only hidden differences"
)
# An empty array is a snapshot only beside one.
_NO_CALLS = (["[]"], ["[", "]"])
RENAMED = DistinctEdit("renamed", "fixture_renamed", "info", "Renamed, with the same bytes")


def compare(
    path: str,
    recorded: bytes | None,
    now: bytes | None,
    rules: Rules | None = None,
    *,
    old_path: str = "",
) -> Comparison:
    """None stands for a side that has no such file."""
    old = None if recorded is None else formats.read(recorded, old_path or path)
    new = (
        old
        if now == recorded and not old_path
        else None
        if now is None
        else formats.read(now, path)
    )
    result = Comparison(rules or Rules(), old, new)
    _keep_secrets_out(result, path, recorded, now)
    if recorded != now:
        _report_defects(result, path, recorded, now)
    if recorded is None or now is None:
        _alone(result, path, recorded, now)
    elif not _compare_documents(result):
        _compare_as_text(result, recorded, now)
    if recorded != now and not result.findings and not result.hidden:
        result.hide(path, "only how the file is laid out or packed")
    if not result.edits:
        result.note(RENAMED if recorded == now else NO_FINDINGS)
    result.findings.sort(key=lambda finding: SEVERITIES.index(finding.severity))
    return result


def compare_raw(compared: Comparison, recorded: bytes | None, now: bytes | None) -> Comparison:
    """The same two files as plain text, with nothing hidden but secrets."""
    result = Comparison(Rules(), secrets=compared.secrets)
    _compare_as_text(result, recorded or b"", now or b"")
    return result


def sections_alone(document: Document, *, added: bool) -> list[Section]:
    match document:
        case Prompt():
            outputs = named_outputs(document).items()
            return [Section(name, output_alone(value, added=added)) for name, value in outputs]
        case Cassette():
            return [
                Section(title(index, each), body_alone(each.request.body, added=added))
                for index, each in enumerate(document.interactions)
            ]
        case Snapshot():
            calls = enumerate(document.calls)
            return [
                Section(
                    "tool calls", [call_block(n, call, added=added) for n, call in calls], "calls"
                )
            ]
    return []


def lanes_of(document: Document) -> dict[str, int]:
    """Each lane's size, over all outputs or requests."""
    sizes: Counter[str] = Counter()
    for section in [] if isinstance(document, Snapshot) else sections_alone(document, added=True):
        for block in section.blocks:
            if block.lane:
                sizes[block.lane] += len(block.now or "")
    return dict(sizes)


def _keep_secrets_out(
    result: Comparison, path: str, recorded: bytes | None, now: bytes | None
) -> None:
    old, new = (
        credentials.find(path, data, document, result.rules.settings) if data and document else []
        for data, document in ((recorded, result.recorded), (now, result.now))
    )
    for secret in new if recorded != now else ():
        result.report("secret", "urgent", secret.where, secret.remedy, (secret.fingerprint,))
    if secrets := [*old, *new]:
        result.secrets = secrets
        result.recorded, result.now = credentials.blank((result.recorded, result.now), secrets)


def _compare_documents(result: Comparison) -> bool:
    match result.recorded, result.now:
        case Cassette() as old, Cassette() as new:
            compare_cassettes(result, old, new)
        case Snapshot() as old, Snapshot() as new:
            compare_snapshots(result, old, new)
        case Snapshot() as old, Prompt(outputs={"text": str(text)}) if text.split() in _NO_CALLS:
            compare_snapshots(result, old, Snapshot(()))
        case Prompt(outputs={"text": str(text)}), Snapshot() as new if text.split() in _NO_CALLS:
            compare_snapshots(result, Snapshot(()), new)
        case Prompt() as old, Prompt() as new if old.kind == new.kind:
            compare_prompts(result, old, new)
        case _:
            return False
    return True


def _report_defects(
    result: Comparison, path: str, recorded: bytes | None, now: bytes | None
) -> None:
    if now is None:
        return
    for side, document, data in (("recorded", result.recorded, recorded), ("new", result.now, now)):
        if isinstance(document, Cassette):
            report_undecodable(result, document, side)
        if isinstance(document, Unreadable):
            where = path if document.line is None else f"{path}, line {document.line}"
            message = f"the {side} file is unreadable: {document.cause}"
            identity = (sha256(data or b""),)
            result.report("unreadable", "urgent", where, message, identity, line=document.line)
    if isinstance(result.now, Prompt) and result.now.hand_edited:
        message = "its checksum does not match, so it was edited by hand or merged by git"
        result.report("hand_edited", "urgent", path, message, (sha256(now),))


def _alone(result: Comparison, path: str, recorded: bytes | None, now: bytes | None) -> None:
    document, data = (result.recorded, recorded) if now is None else (result.now, now)
    if document is None or data is None:
        return
    if now is None:
        result.report("fixture_removed", "urgent", path, "deleted", None)
        result.note(DistinctEdit("deleted", "fixture_removed", "urgent", "Deleted fixtures"))
    else:
        report_added(result, path, sha256(now))
    shown = _as_text(result, data) if isinstance(document, Unreadable) else document
    result.sections = sections_alone(shown, added=now is not None)


def report_added(result: Comparison, path: str, content: str) -> None:
    result.report("fixture_added", "review", path, "new fixture", None)
    result.note(DistinctEdit(content, "fixture_added", "review", "New fixture"))


def _compare_as_text(result: Comparison, recorded: bytes, now: bytes) -> None:
    compare_prompts(result, _as_text(result, recorded), _as_text(result, now))


def _as_text(result: Comparison, data: bytes) -> Prompt:
    try:
        return formats.as_text(credentials.blank(formats.decode(data), result.secrets))
    except FormatError:
        return formats.as_text(f"({len(data):,} bytes that are not text, sha256 {sha256(data)})")
