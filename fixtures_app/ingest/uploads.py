"""Taking in an upload. All of it is stored, or none of it is visible."""

from contextlib import suppress

from django.db.models import QuerySet
from django.utils import timezone

from fixtures_app.content import store
from fixtures_app.ingest.parts import belongs_to_night, save_part
from fixtures_app.ingest.schema import Content, Upload
from fixtures_app.integrations import outbox
from fixtures_app.models import Event, Project, Run
from fixtures_app.review import bases, drift
from fixtures_app.review.evaluation import evaluate, evaluate_with_dependents, prepare
from fixtures_app.review.planning import Planner
from fixtures_app.review.reports import SUITE, Report
from fixtures_app.review.turns import PrunedError
from fixtures_app.rule import keys
from promptreview.compare.patterns import MaskBudget
from promptreview.hashing import sha256
from promptreview.paths import SETTINGS_PATH
from promptreview.wording import shorten

_USUAL_DEFAULT_BRANCHES = ("main", "master", "trunk")
# To plan a large upload without the lock, if people keep deciding on its files meanwhile.
_TRIES = 3


class MissingContentError(Exception):
    def __init__(self, names: set[str]) -> None:
        super().__init__(f"the server lacks {len(names)} contents")
        self.names = sorted(names)


def receive(project: Project, upload: Upload) -> Run:
    settings = store.as_json(upload.settings, indent=2) if upload.settings else None
    inline = [data for content in _contents(upload) if (data := content.data()) is not None]
    inline += [settings] if settings else []
    pruned_at = project.pruned_at
    store.put(project, inline)
    manifest, report = _resolve(project, upload)
    if settings:
        manifest[SETTINGS_PATH] = sha256(settings)
    # The approved masks apply, but the commit that removes a slow one must get through.
    budget = MaskBudget(refuses=upload.settings.get("mask_patterns", ()))
    planner = Planner(project, budget)
    # Comparing is the slow part, so it happens while other uploads and decisions go on.
    # Pruning or erasing may remove what this reads; the plan that counts is made under the lock.
    with suppress(Run.DoesNotExist, PrunedError):
        for _ in range(_TRIES):
            prepare(project, _run_for(project, upload, manifest, report), planner, manifest, report)
            if not planner.has_large_plan:
                break
            if planner.is_current(_run_for(project, upload, manifest, report), report):
                break
    with project.locked():
        if project.pruned_at != pruned_at:
            store.put(project, inline)
            _resolve(project, upload)
            planner = Planner(project, budget)
        return _store(project, upload, manifest, report, planner)


def _contents(upload: Upload) -> list[Content]:
    return [side for each in upload.fixtures for side in (each.committed, each.candidate) if side]


def _resolve(project: Project, upload: Upload) -> tuple[dict[str, str], Report]:
    contents = _contents(upload)
    oids = {content.git_oid for content in contents if content.git_oid}
    hashes = {content.sha256 for content in contents if content.sha256 and not content.withheld}
    by_oid = store.by_git_oid(project, oids)
    if missing := (oids - by_oid.keys()) | (hashes - store.present(project, hashes)):
        raise MissingContentError(missing)

    def name(content: Content) -> str:
        if content.git_oid:
            return by_oid[content.git_oid]
        data = content.data()
        return content.sha256 or ("" if data is None else sha256(data))

    manifest = {each.path: name(each.committed) for each in upload.fixtures if each.committed}
    report = Report(
        withheld={name(content): content.withheld for content in contents if content.withheld},
        rerecorded=[each.path for each in upload.fixtures if each.rerecorded],
        not_checked={each.path: each.not_checked for each in upload.fixtures if each.not_checked},
        unplayed={each.path: each.unplayed for each in upload.fixtures if each.unplayed},
        coverage=upload.coverage.model_dump() if upload.coverage else None,
        no_replay=upload.no_replay,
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


def _default_branch(project: Project, upload: Upload) -> str:
    usual = next(
        (b for b in (upload.target_branch, upload.branch) if b in _USUAL_DEFAULT_BRANCHES), ""
    )
    return project.default_branch or upload.default_branch or usual


def _run_for(project: Project, upload: Upload, manifest: dict[str, str], report: Report) -> Run:
    """The stored run that this upload repeats or adds a part to, else a new and unsaved one."""
    event = (
        Event.PULL_REQUEST
        if upload.pull_request and upload.event == "push"
        else Event(upload.event)
    )
    series = keys.series(
        event=event, pull_request=upload.pull_request, branch=upload.branch, actor=upload.actor
    )
    manifest_hash = sha256(store.as_json(manifest))
    key = keys.run(
        series=series,
        commit=upload.commit,
        target_branch=upload.target_branch,
        manifest=manifest_hash,
    )
    head_commit = upload.head_commit or upload.commit
    if upload.as_data:
        tested = project.runs.filter(series=series, head_commit=head_commit, as_data=False)
        if counts_instead := tested.last():
            return counts_instead
        key = keys.run_as_data(run=key)
    known = project.runs.filter(key=key).first()
    if event == Event.SCHEDULE:
        # Each night is a run of its own, so that a good one does not wipe out a bad one.
        nights = project.runs.filter(series=series, commit=upload.commit, manifest=manifest_hash)
        known = _same_night(project, nights, upload, report)
        if previous := nights.last():
            key = keys.later_night(previous=previous.key)
    if known:
        return known
    default_branch = _default_branch(project, upload)
    landed = event == Event.PUSH and upload.branch == default_branch
    run = Run(
        project=project,
        key=key,
        series=series,
        event=event,
        landed=landed,
        commit=upload.commit,
        as_data=upload.as_data,
        head_commit=head_commit,
        title="Scheduled re-record" if event == Event.SCHEDULE else shorten(upload.title, 300),
        branch=upload.branch,
        target_branch=default_branch if landed else upload.target_branch or default_branch,
        pull_request=upload.pull_request,
        actor=upload.actor,
        commit_url=upload.commit_url,
        pull_request_url=upload.pull_request_url,
        manifest=manifest_hash,
        settings=manifest.get(SETTINGS_PATH, ""),
        fixture_count=len(manifest.keys() - {SETTINGS_PATH}),
    )
    bases.choose_base(project, run, upload.ancestors)
    return run


def _same_night(
    project: Project, nights: QuerySet[Run], upload: Upload, report: Report
) -> Run | None:
    if upload.pipeline_id:
        return nights.filter(pipeline_id=upload.pipeline_id).last()
    newest = nights.last()
    return newest if newest and belongs_to_night(project, newest, upload, report) else None


def _store(
    project: Project, upload: Upload, manifest: dict[str, str], report: Report, planner: Planner
) -> Run:
    run = _run_for(project, upload, manifest, report)
    if upload.as_data and not run.as_data:
        return run
    is_new = run.pk is None
    newer_pipeline = (upload.pipeline_id or 0) > (run.pipeline_id or 0)
    if is_new or newer_pipeline:
        run.pipeline_id, run.build_url = upload.pipeline_id, upload.build_url
    if is_new:
        store.put_json(project, manifest)
        run.save()
    if not save_part(project, run, upload, report):
        return run
    run.updated_at = timezone.now()
    earlier_report = run.report
    evaluate(project, run, planner, manifest)
    changed = [run]
    if not is_new and run.report != earlier_report:
        # Its verdicts decide which ones the branches built on it must have.
        changed += evaluate_with_dependents(
            project, project.runs.current().filter(base=run, landed=False)
        )
    if is_new or (not run.landed and (newer_pipeline or run.event == Event.SCHEDULE)):
        _supersede_older_runs(project, run)
    if is_new:
        changed += evaluate_with_dependents(project, bases.become_base_of_later_runs(project, run))
        if not project.default_branch and run.event != Event.LOCAL:
            project.default_branch = _default_branch(project, upload)
        project.save()
    drift.remove_ended(project)
    outbox.enqueue(project, changed)
    return run


def _supersede_older_runs(project: Project, run: Run) -> None:
    others = project.runs.filter(superseded=False).exclude(pk=run.pk)
    others = others.filter(landed=True) if run.landed else others.filter(series=run.series)
    late = bases.has_own_history(project, run) and bases.is_late(project, run)
    if run.landed:
        project.head = project.head if late else run
    elif run.pipeline_id is not None:
        rivals = others.exclude(as_data=True, head_commit=run.head_commit)
        late = late or rivals.filter(pipeline_id__gt=run.pipeline_id).exists()
    if not late:
        others.update(superseded=True)
    run.superseded = late
    run.save(update_fields=["superseded"])
