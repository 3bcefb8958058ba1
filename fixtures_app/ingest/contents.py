"""Storing the bytes that an upload brings, and naming by hash all that it refers to."""

from fixtures_app.content import store
from fixtures_app.ingest.schema import Content, SourceCheck, Upload
from fixtures_app.models import Project
from fixtures_app.review.reports import Report
from fixtures_app.rule.checks import STALE, SUITE
from promptreview.compare.source_edits import IN_FIXTURES, as_contents, move_as_contents
from promptreview.hashing import fingerprint, sha256
from promptreview.paths import SETTINGS_PATH, SOURCE_PREFIX


class MissingContentError(Exception):
    def __init__(self, names: set[str]) -> None:
        super().__init__(f"the server lacks {len(names)} contents")
        self.names = sorted(names)


def store_contents(project: Project, upload: Upload) -> tuple[dict[str, str], Report]:
    """Returns the manifest, from path to content, and all else that the upload says."""
    settings = [store.as_json(upload.settings, indent=2)] if upload.settings else []
    inline = [data for content in _contents(upload) if (data := content.data()) is not None]
    store.put(project, inline + settings)
    manifest, report = _resolve(project, upload)
    if settings:
        manifest[SETTINGS_PATH] = sha256(settings[0])
    if upload.source and upload.event != "schedule":
        _add_source(project, report, upload.source)
    return manifest, report


def _add_source(project: Project, report: Report, source: SourceCheck) -> None:
    def stored(edits: list[tuple[str, tuple[bytes, bytes]]]) -> list[list[str]]:
        store.put(project, [side for _, sides in edits for side in sides])
        return [[SOURCE_PREFIX + path, *map(sha256, sides)] for path, sides in edits]

    report.source_edits = stored(
        [(it.path, as_contents(it.name, it.old, it.new)) for it in source.unshown]
    )
    report.for_owners = stored(
        [(it.path, as_contents(it.name, it.old, it.new, IN_FIXTURES)) for it in source.in_fixtures]
        + [
            (path, move_as_contents(it.name, it.digest, it.old_path, it.path))
            for it in source.moved
            for path in (it.old_path, it.path)
        ]
    )
    # Its line is no part of the name, so an acceptance holds through a rebase.
    report.stale = {
        STALE + fingerprint(it.path, it.old, it.new): it.model_dump() for it in source.stale
    }
    report.source_problem = source.problem


def _contents(upload: Upload) -> list[Content]:
    return [side for each in upload.fixtures for side in (each.committed, each.candidate) if side]


def _resolve(project: Project, upload: Upload) -> tuple[dict[str, str], Report]:
    contents = _contents(upload)
    oids = {content.git_oid for content in contents if content.git_oid}
    oids.update(upload.git_oids.values())
    hashes = {content.sha256 for content in contents if content.sha256 and not content.withheld}
    by_oid = store.by_git_oid(project, oids)
    if missing := (oids - by_oid.keys()) | (hashes - store.present(project, hashes)):
        raise MissingContentError(missing)

    def name(content: Content) -> str:
        if content.git_oid:
            return by_oid[content.git_oid]
        data = content.data()
        return content.sha256 or ("" if data is None else sha256(data))

    manifest = {path: by_oid[oid] for path, oid in upload.git_oids.items()}
    manifest |= {each.path: name(each.committed) for each in upload.fixtures if each.committed}
    report = Report(
        withheld={name(content): content.withheld for content in contents if content.withheld},
        rerecorded=[each.path for each in upload.fixtures if each.rerecorded],
        not_checked={each.path: each.not_checked for each in upload.fixtures if each.not_checked},
        unplayed={each.path: each.unplayed for each in upload.fixtures if each.unplayed},
        coverage=upload.coverage.model_dump() if upload.coverage else None,
        no_replay=upload.no_replay,
        prompt_coverage=upload.prompt_coverage.model_dump() if upload.prompt_coverage else None,
    )
    for each in upload.fixtures:
        committed = manifest.get(each.path)
        if each.candidate and (candidate := name(each.candidate)) != committed:
            report.candidates[each.path] = [candidate]
        # A verdict on other bytes says nothing about these, but a broken candidate must still fail.
        broken = each.replay and each.replay.verdict == "error" and each.path in report.candidates
        if each.replay and (each.replay.sha256 in (None, committed) or broken):
            report.verdicts[each.path] = [each.replay.verdict, each.replay.reason]
    if upload.suite:
        report.verdicts[SUITE] = [upload.suite.verdict, upload.suite.reason]
    return manifest, report
