"""What a project's pages say about the whole: accepted fixtures and hygiene."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.utils import timezone

from fixtures_app.content import readings, store
from fixtures_app.models import Change, Landing, Project, Reading, Run
from fixtures_app.rule.acceptance import State
from fixtures_app.summaries.flaws import ShownFlaw, of_tree
from promptreview import hygiene
from promptreview.compare.findings import Finding
from promptreview.compare.kinds import Kind, Trait, has_trait
from promptreview.flaws.finding import not_meant
from promptreview.flaws.flaw import Flaw, share
from promptreview.sources.outcome import PromptCoverage, Unpinned
from promptreview.stored import from_stored

# A page reads this long, and leaves the rest to the server's background thread.
_READING_SECONDS = 1.0
_RUNS_BACK = 500


def reference_run(project: Project) -> Run | None:
    return project.head or project.baseline


def accepted(project: Project, *, with_settings: bool = False) -> dict[str, str]:
    """Path to content: the default branch, with what landed unapproved taken back out."""
    run = reference_run(project)
    if run is None:
        return {}
    files: dict[str, str] = store.get_json(project, run.manifest)
    unapproved = Change.objects.filter(sets__in=run.set_ids, candidate=False).exclude(
        state=State.APPROVED
    )
    for path, old_path, before in unapproved.values_list("path", "old_path", "old_content"):
        files.pop(path, None)
        if before:
            files[old_path or path] = before
    return files if with_settings else fixtures_among(files)


def fixtures_among(files: dict[str, str]) -> dict[str, str]:
    """The settings and edits of the source have paths that no file can have."""
    return {path: content for path, content in files.items() if not path.startswith("/")}


def readings_of(
    project: Project, files: readings.Files, seconds: float = _READING_SECONDS, *, also: str = ""
) -> dict[str, Reading]:
    run = reference_run(project)
    return readings.of(
        project, files, store.get_settings(project, run.settings if run else ""), seconds, also=also
    )


def prompt_coverage(run: Run) -> tuple[Run, PromptCoverage] | None:
    """From the last run that measured it. A pull request, or a commit of only code, does not."""
    landed = run.project.runs.filter(landed=True, pk__lte=run.base_id or 0)
    rows = [(run.pk, run.report), *landed.order_by("-pk").values_list("pk", "report")[:_RUNS_BACK]]
    newest_with = {report: pk for pk, report in reversed(rows)}
    for report in dict.fromkeys(report for _, report in rows):
        if found := store.get_json(run.project, report).get("prompt_coverage"):
            unpinned = [from_stored(Unpinned, each) for each in found["unpinned"]]
            measured = run.project.runs.get(pk=newest_with[report])
            return measured, PromptCoverage(found["total"], found["held"], unpinned)
    return None


@dataclass(frozen=True)
class Health:
    # For each kind of advice: the paths that it concerns.
    advice: dict[str, list[tuple[str, Finding]]]
    cassettes: int
    checked: int
    unread: int
    flaws: list[ShownFlaw]


def health(project: Project) -> Health:
    run, files = reference_run(project), accepted(project)
    read = readings_of(project, files)
    settings = store.get_settings(project, run.settings if run else "")
    checks: dict[str, datetime] = dict(project.checks.values_list("content", "checked_at"))
    advice: dict[str, list[tuple[str, Finding]]] = defaultdict(list)
    cassettes = {
        path: read[content]
        for path, content in files.items()
        if content in read and read[content].kind == "cassette"
    }
    for path, reading in sorted(cassettes.items()):
        since = checks.get(reading.content) or reading.recorded_at or project.created_at
        stale = hygiene.stale(since, settings.stale_after_days)
        for finding in (stale, *map(Finding.from_json, reading.advice)):
            # Only `audit` can see how the tests match their requests.
            if (
                finding
                and finding.kind != Kind.BODY_NOT_MATCHED
                and has_trait(finding.kind, Trait.ADVICE)
            ):
                advice[finding.kind].append((path, finding))
    unplayed = store.get_json(project, run.report).get("unplayed", {}) if run else {}
    for path, numbers in unplayed.items():
        advice["never_played"].append((path, hygiene.unplayed(numbers)))
    for path, times in _chronic(project).items():
        if path in files:
            advice["chronic"].append((path, hygiene.chronic(times)))
    checked = sum(reading.content in checks for reading in cassettes.values())
    flaws = share(
        (path, flaw)
        for path, content in sorted(files.items())
        if content in read
        for flaw in not_meant(path, Flaw.among(read[content].advice), settings)
    )
    unread = len(set(files.values()) - read.keys())
    return Health(dict(advice), len(cassettes), checked, unread, of_tree(project, flaws))


def _chronic(project: Project) -> dict[str, int]:
    since = timezone.now() - timedelta(days=hygiene.CHRONIC_DAYS)
    drifts = Counter(
        project.changes.filter(drift=True, first_seen__gte=since).values_list("path", flat=True)
    )
    landings = Landing.objects.filter(run__project=project, run__created_at__gte=since).exclude(
        run__base=None
    )
    landed = Counter(landings.values_list("path", flat=True))
    often = {path: times for path, times in landed.items() if times >= hygiene.CHRONIC_COMMITS}
    return often | {
        path: times for path, times in drifts.items() if times >= hygiene.CHRONIC_DRIFTS
    }
