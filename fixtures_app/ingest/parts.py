"""Which jobs' reports count in a run. A retry replaces its own job, and never another."""

from collections import defaultdict

from fixtures_app.content import store
from fixtures_app.ingest.schema import Upload
from fixtures_app.models import Event, Project, Run
from fixtures_app.review.reports import Report, Reported, Sender, merge, reports_in
from fixtures_app.rule.gate import Owed

_NEVER_MERGED = (Event.SCHEDULE, Event.LOCAL)


def save_part(project: Project, run: Run, upload: Upload, report: Report) -> bool:
    """False if a newer attempt is stored already."""
    index, total = map(int, upload.part.split("/"))
    # Without a pipeline, only a part's number tells a retry from another job. Recordings differ
    # each time and a laptop's work tree may too, so those are never merged.
    merges = bool(upload.pipeline_id or total == 1) and run.event not in _NEVER_MERGED
    name = upload.job if merges else ""
    new = Sender(name, index, total, upload.pipeline_id or 0, upload.attempt)
    stored = {part.index: reports_in(project, part) for part in run.parts.order_by("index")}
    earlier = [each for jobs in stored.values() for each in jobs]
    if any(_replaces(job, new) for job, _ in earlier):
        return False
    # Jobs that look the same, such as GitHub's matrix legs without --part, all count.
    kept = [
        (job, said)
        for job, said in earlier
        if not _replaces(new, job) and (merges or not _same_slot(new, job))
    ]
    _store(project, run, stored, kept if (new, report) in kept else [*kept, (new, report)])
    return True


def belongs_to_night(project: Project, night: Run, upload: Upload, report: Report) -> bool:
    """For an upload that names no pipeline: is it a part that the night lacks, or a repetition?"""
    part = night.parts.filter(index=int(upload.part.partition("/")[0])).first()
    if part is None:
        return night.unmet(Owed.PART) > 0
    return any(said == report for _, said in reports_in(project, part))


def _same_slot(first: Sender, second: Sender) -> bool:
    return first.part == second.part or first.total != second.total


def _replaces(first: Sender, second: Sender) -> bool:
    if not _same_slot(first, second):
        return False
    if first.pipeline_id != second.pipeline_id:
        return first.pipeline_id > second.pipeline_id
    return first.name == second.name and first.attempt > second.attempt


def _store(
    project: Project, run: Run, stored: dict[int, list[Reported]], jobs: list[Reported]
) -> None:
    # Where jobs disagree on the total, the gate waits for the largest. The other jobs fill none
    # of its parts, so they are kept with the first one that has arrived.
    total = max(job.total for job, _ in jobs)
    first = min(job.part for job, _ in jobs if job.total == total)
    parts: dict[int, list[Reported]] = defaultdict(list)
    for job, report in jobs:
        parts[job.part if job.total == total else first].append((job, report))
    if outdated := [index for index, members in stored.items() if members != parts.get(index)]:
        run.parts.filter(index__in=outdated).delete()
    for index, members in parts.items():
        if members != stored.get(index):
            pipeline_id, attempt = max((job.pipeline_id, job.attempt) for job, _ in members)
            facts = {
                "total": total,
                "pipeline_id": pipeline_id,
                "attempt": attempt,
                "jobs": [job for job, _ in members],
                "report": _put_report(project, [report for _, report in members]),
            }
            run.parts.create(index=index, **facts)


def _put_report(project: Project, reports: list[Report]) -> str:
    """Each job's own report is kept inside the merged one, so that a retry can take it out."""
    if len(reports) == 1:
        return store.put_json(project, vars(reports[0]))
    merged = vars(merge(reports))
    return store.put_json(project, merged | {"jobs": [vars(each) for each in reports]})
