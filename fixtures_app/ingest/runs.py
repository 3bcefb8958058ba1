"""Which run an upload belongs to, and which older runs that one replaces."""

from django.db.models import QuerySet

from fixtures_app.content import store
from fixtures_app.ingest.parts import belongs_to_night
from fixtures_app.ingest.schema import Upload
from fixtures_app.models import Event, Project, Run
from fixtures_app.review import bases
from fixtures_app.review.reports import Report
from fixtures_app.rule import keys
from promptreview.hashing import sha256
from promptreview.paths import SETTINGS_PATH
from promptreview.wording import shorten

_USUAL_DEFAULT_BRANCHES = ("main", "master", "trunk")


class OtherBaseError(Exception):
    """The upload's edits of the source are counted from another commit than the run's base."""


def check_source_base(run: Run, upload: Upload) -> None:
    if upload.source and run.base and upload.source.base != run.base.commit:
        raise OtherBaseError(run.base.commit)


def default_branch_of(project: Project, upload: Upload) -> str:
    usual = next(
        (b for b in (upload.target_branch, upload.branch) if b in _USUAL_DEFAULT_BRANCHES), ""
    )
    return project.default_branch or upload.default_branch or usual


def run_for(project: Project, upload: Upload, manifest: dict[str, str], report: Report) -> Run:
    """The stored run that this upload repeats or adds a part to, else a new one with its base."""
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
    default_branch = default_branch_of(project, upload)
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
        authors=[each.model_dump() for each in upload.authors],
        commit_url=upload.commit_url,
        pull_request_url=upload.pull_request_url,
        manifest=manifest_hash,
        settings=manifest.get(SETTINGS_PATH, ""),
        fixture_count=len(manifest.keys() - {SETTINGS_PATH}),
    )
    if upload.merge_base:
        run.merge_base = upload.merge_base.model_dump()
    elif upload.ancestors and event != Event.PUSH:
        run.merge_base = {"commit": upload.ancestors[0], "changed": None}
    bases.choose_base(project, run, upload.ancestors)
    return run


def _same_night(
    project: Project, nights: QuerySet[Run], upload: Upload, report: Report
) -> Run | None:
    if upload.pipeline_id:
        return nights.filter(pipeline_id=upload.pipeline_id).last()
    newest = nights.last()
    return newest if newest and belongs_to_night(project, newest, upload, report) else None


def supersede_older_runs(project: Project, run: Run) -> None:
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
