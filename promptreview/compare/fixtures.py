"""Two versions of one fixture, whatever their format."""

from collections import Counter

from promptreview import credentials, formats
from promptreview.compare.calls import call_block, compare_snapshots
from promptreview.compare.findings import Edit, Finding
from promptreview.compare.http.cassettes import (
    compare_cassettes,
    report_undecodable,
    request_section,
)
from promptreview.compare.http.requests import ENVELOPE
from promptreview.compare.kinds import SEVERITIES, Kind
from promptreview.compare.moves import join_moves
from promptreview.compare.other_fields import compare_unread, hide_the_rest
from promptreview.compare.prompts import compare_prompts, named_outputs, output_alone
from promptreview.compare.refactoring import mark_refactoring
from promptreview.compare.renames import rename_edit
from promptreview.compare.result import Comparison, Section
from promptreview.compare.rules import Rules
from promptreview.compare.source_edits import compare_source
from promptreview.errors import FormatError
from promptreview.formats import answers
from promptreview.formats.documents import (
    Captured,
    Cassette,
    Document,
    Prompt,
    Snapshot,
    Unreadable,
)
from promptreview.formats.prompt import HAND_EDITED
from promptreview.hashing import sha256
from promptreview.paths import SETTINGS_PATH, SOURCE_PREFIX

_NO_FINDINGS = Edit.of(
    Kind.NO_FINDINGS, "no-findings", "New bytes with no findings: only hidden differences"
)
# An empty array counts as a snapshot only when it is compared with one.
_NO_CALLS = (["[]"], ["[", "]"])


def compare(
    path: str,
    recorded: bytes | None,
    now: bytes | None,
    rules: Rules | None = None,
    *,
    old_path: str = "",
) -> Comparison:
    """`recorded` and `now` are the old and the new bytes. None is a side with no such file."""
    if path.startswith(SOURCE_PREFIX) and recorded and now:
        compare_source(result := Comparison(rules or Rules()), path, recorded, now)
        if not result.edits:
            result.note(_NO_FINDINGS)
        return result
    old = None if recorded is None else formats.read(recorded, old_path or path)
    if now == recorded and not old_path:
        new = old
    else:
        new = None if now is None else formats.read(now, path)
    if recorded is not None and now is not None:
        old, new = _read_like(new, old, recorded), _read_like(old, new, now)
    result = Comparison(rules or Rules(), old, new)
    _keep_secrets_out(result, path, recorded, now)
    if recorded != now:
        _report_defects(result, path, recorded, now)
    if recorded is None or now is None:
        _alone(result, path, recorded, now)
    elif not _compare_documents(result):
        _compare_as_text(result, recorded, now)
    if recorded != now and not result.findings and not result.hidden:
        old_text, new_text = (_as_text(result, data or b"") for data in (recorded, now))
        hide_the_rest(result, path, old_text.outputs["text"], new_text.outputs["text"])
    join_moves(result)
    if not result.edits and not (old_path and recorded == now):
        result.note(_NO_FINDINGS)
    if old_path:
        result.note(rename_edit(old_path, path))
    mark_refactoring(result)
    result.findings.sort(key=lambda finding: SEVERITIES.index(finding.severity))
    return result


def compare_raw(
    compared: Comparison, old_bytes: bytes | None, new_bytes: bytes | None
) -> Comparison:
    """The same two files as plain text, with nothing hidden but secrets."""
    result = Comparison(Rules(), secrets=compared.secrets)
    _compare_as_text(result, old_bytes or b"", new_bytes or b"")
    return result


def sections_alone(document: Document, *, added: bool) -> list[Section]:
    match document:
        case Prompt():
            outputs = named_outputs(document).items()
            return [Section(name, output_alone(value, added=added)) for name, value in outputs]
        case Cassette():
            return [
                request_section(number, *((None, each) if added else (each, None)))
                for number, each in enumerate(document.interactions, 1)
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
            if block.lane and block.lane != ENVELOPE:
                sizes[block.lane] += len(block.new or "")
    return dict(sizes)


def _read_like(other: Document | None, document: Document | None, data: bytes) -> Document | None:
    """If the other version is a bare answer, read this one as an answer too: it may be an error."""
    if answers.is_answer_alone(other) and isinstance(document, Prompt) and document.kind == "text":
        try:
            return answers.read_anyway(data)
        except FormatError as error:
            return Unreadable(error.cause, error.line)
    return document


def _keep_secrets_out(
    result: Comparison, path: str, old_bytes: bytes | None, new_bytes: bytes | None
) -> None:
    old, new = (
        credentials.find(path, data, document, result.rules.settings) if data and document else []
        for data, document in ((old_bytes, result.old), (new_bytes, result.new))
    )
    for secret in new if old_bytes != new_bytes else ():
        result.report(Finding.of(Kind.SECRET, secret.where, secret.remedy), (secret.fingerprint,))
    if secrets := [*old, *new]:
        result.secrets = secrets
        result.old, result.new = credentials.blank((result.old, result.new), secrets)
    # A secret that is split over events can be starred out only in a parsed stream. Any other file
    # is replaced by a note that it is not shown.
    if old_bytes and any(each.is_split for each in old) and not isinstance(result.old, Cassette):
        result.old = _as_text(result, old_bytes)
    if new_bytes and any(each.is_split for each in new) and not isinstance(result.new, Cassette):
        result.new = _as_text(result, new_bytes)


def _compare_documents(result: Comparison) -> bool:
    match result.old, result.new:
        case Captured() as old, Captured() as new:
            compare_cassettes(result, old, new)
            was, now = (each.test or each.shared_fixture for each in (old, new))
            if was != now:
                finding = Finding.of(Kind.TEST_RENAMED, "test", f"renamed from {was} to {now}")
                result.report(finding, (), title="test renamed", removed=was, added=now)
        case Cassette() as old, Cassette() as new:
            compare_cassettes(result, old, new)
        case Snapshot() as old, Snapshot() as new:
            compare_snapshots(result, old, new)
        case Snapshot() as old, Prompt(outputs={"text": str(text)}) if text.split() in _NO_CALLS:
            compare_snapshots(result, old, Snapshot(()))
        case Prompt(outputs={"text": str(text)}), Snapshot() as new if text.split() in _NO_CALLS:
            compare_snapshots(result, Snapshot(()), new)
        case Prompt() as old, Prompt() as new if (old.kind, old.is_parsed) == (
            new.kind,
            new.is_parsed,
        ):
            compare_prompts(result, old, new)
        case _:
            return False
    compare_unread(result, result.old, result.new)
    return True


def _report_defects(
    result: Comparison, path: str, old_bytes: bytes | None, new_bytes: bytes | None
) -> None:
    if new_bytes is None:
        return
    for side, document, data in (
        ("recorded", result.old, old_bytes),
        ("new", result.new, new_bytes),
    ):
        if isinstance(document, Cassette):
            report_undecodable(result, document, side)
        if isinstance(document, Unreadable):
            where = path if document.line is None else f"{path}, line {document.line}"
            message = f"the {side} file is unreadable: {document.cause}"
            finding = Finding.of(Kind.UNREADABLE, where, message, line=document.line)
            result.report(finding, (sha256(data or b""),))
    if isinstance(result.new, Prompt) and result.new.hand_edited:
        result.report(Finding.of(Kind.HAND_EDITED, path, HAND_EDITED), (sha256(new_bytes),))


def _alone(result: Comparison, path: str, old_bytes: bytes | None, new_bytes: bytes | None) -> None:
    document, data = (result.old, old_bytes) if new_bytes is None else (result.new, new_bytes)
    if document is None or data is None:
        return
    if new_bytes is None:
        result.report(Finding.of(Kind.FIXTURE_REMOVED, path, "deleted"), None)
        result.note(Edit.of(Kind.FIXTURE_REMOVED, "deleted", "Deleted", removed=path))
    else:
        report_new_fixture(result, path, sha256(new_bytes))
    shown = _as_text(result, data) if isinstance(document, Unreadable) else document
    result.sections = sections_alone(shown, added=new_bytes is not None)


def report_new_fixture(result: Comparison, path: str, content: str) -> None:
    result.report(Finding.of(Kind.FIXTURE_ADDED, path, "new fixture"), None)
    title = "New settings" if path == SETTINGS_PATH else "New fixture"
    result.note(Edit.of(Kind.FIXTURE_ADDED, content, title))


def _compare_as_text(result: Comparison, old_bytes: bytes, new_bytes: bytes) -> None:
    compare_prompts(result, _as_text(result, old_bytes), _as_text(result, new_bytes))


def _as_text(result: Comparison, data: bytes) -> Prompt:
    try:
        return formats.as_text(credentials.blank_file(formats.text_of(data), data, result.secrets))
    except FormatError:
        return formats.as_text(f"({len(data):,} bytes that are not text, sha256 {sha256(data)})")
