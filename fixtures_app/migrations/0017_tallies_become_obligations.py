"""Each stored run keeps its gate. The runs that are built on them owe what was ever tested."""

import hashlib
import json
from typing import Any

from django.db import migrations

from promptreview.formats.compression import zstd
from promptreview.formats.recorded import is_recording

_KNOWN = {
    *("matched", "differed", "error", "skipped", "missing", "parts_missing", "no_replay"),
    *("withheld", "exits", "base_exits", "coverage_fell", "rerecorded", "failed_recordings"),
    *("not_recorded", "carried", "ended", "problems"),
}
# A skipped test held up no gate.
_OUTCOMES = {"matched": "met", "skipped": "excused"}


def mark_the_recordings(apps: Any, _: Any) -> None:
    blobs = apps.get_model("fixtures_app", "Blob").objects
    rows = blobs.filter(erased=False).values_list("pk", "packed").iterator(20)
    for pk in [pk for pk, packed in rows if is_recording(zstd.decompress(packed))]:
        blobs.filter(pk=pk).update(is_recording=True)


def list_the_obligations(apps: Any, _: Any) -> None:
    blobs = apps.get_model("fixtures_app", "Blob").objects
    runs = apps.get_model("fixtures_app", "Run").objects
    # By project: all that has had a verdict on its default branch so far.
    tested: dict[int, set[str]] = {}
    for pk in list(runs.order_by("pk").values_list("pk", flat=True)):
        run = runs.select_related("own").get(pk=pk)
        blob = blobs.filter(project=run.project_id, sha256=run.report, erased=False).first()
        report, tally = json.loads(zstd.decompress(blob.packed)) if blob else {}, run.stored_tally
        if run.event == "schedule":
            checks = _of_night(report, tally)
        else:
            checks = _of_commit(report, tally, tested.setdefault(run.project_id, set()))
            if run.landed:
                tested[run.project_id].update(checks["tested_by"])
        run.report = _put(blobs, run.project_id, report | {"stored_checks": checks})
        run.stored_obligations = _obligations(run, tally)
        run.exits, run.no_replay = tally.get("exits", []), tally.get("no_replay", "")[:300]
        run.drift_carried, run.drift_ended = tally.get("carried", 0), tally.get("ended", 0)
        run.save()


def _of_commit(report: dict[str, Any], tally: dict[str, Any], tested: set[str]) -> dict[str, Any]:
    results = {name: ["missing", ""] for name in report.pop("missing", ())}
    for name, (verdict, reason) in report.get("verdicts", {}).items():
        results[name] = [_OUTCOMES.get(verdict, verdict), reason]
    owed = {*tested, *results, *report.pop("owed", ())}
    exits = tally.get("exits") or tally.get("base_exits", [])
    return {"results": results, "tested_by": {name: [] for name in owed}, "exits": exits}


def _of_night(report: dict[str, Any], tally: dict[str, Any]) -> dict[str, Any]:
    recorded = (*report.get("rerecorded", ()), *report.get("candidates", ()))
    results = {name: ["not checked", why] for name, why in report.get("not_checked", {}).items()}
    results |= {name: ["failed recording", ""] for name in recorded}
    results |= {name: ["met", ""] for name in report.pop("checked", ())}
    results |= {name: [verdict, why] for name, verdict, why in tally.get("problems", ())}
    checked = (name for name, (outcome, _) in results.items() if outcome == "met")
    return {"results": results, "tested_by": {name: [] for name in checked}}


def _obligations(run: Any, tally: dict[str, Any]) -> list[dict[str, Any]]:
    def number(name: str) -> int:
        return int(tally.get(name, 0))

    is_night = run.event == "schedule"
    candidates = run.own.candidates if run.own and not is_night else 0
    counts = {
        ("content", "withheld"): number("withheld"),
        ("verdict", "met"): number("matched"),
        ("verdict", "uncommitted"): candidates,
        ("verdict", "differed"): number("differed") - candidates,
        ("suite" if is_night else "verdict", "error"): number("error"),
        ("verdict", "excused"): number("skipped"),
        ("verdict", "missing"): number("missing"),
        ("coverage", "differed"): number("coverage_fell"),
        ("recording", "met"): number("rerecorded") - number("failed_recordings"),
        ("recording", "failed recording"): number("failed_recordings"),
        ("recording", "not checked"): number("not_recorded"),
        ("part", "missing"): number("parts_missing"),
        ("verdict", "unknown"): any(tally[name] for name in tally.keys() - _KNOWN),
    }
    return [
        {"owed": owed, "outcome": outcome, "count": int(count)}
        | {"examples": _examples(owed, outcome, tally)}
        for (owed, outcome), count in counts.items()
        if count > 0
    ]


def _examples(owed: str, outcome: str, tally: dict[str, Any]) -> list[list[str]]:
    if owed == "coverage":
        fell = "from {} of {} to {} of {}".format(*tally["base_exits"], *tally["exits"])
        return [["/exit coverage", fell]]
    said = "differed" if outcome == "uncommitted" else outcome
    problems = tally.get("problems", ()) if owed != "part" else ()
    return [[name, why] for name, verdict, why in problems if verdict == said]


def _put(blobs: Any, project_id: int, report: dict[str, Any]) -> str:
    data = json.dumps(report, sort_keys=True).encode()
    name = hashlib.sha256(data).hexdigest()
    facts = {
        "git_oid": hashlib.sha1(b"blob %d\0%s" % (len(data), data)).hexdigest(),
        "size": len(data),
        "packed": zstd.compress(data),
    }
    blobs.get_or_create(project_id=project_id, sha256=name, defaults=facts)
    return name


class Migration(migrations.Migration):
    dependencies = [("fixtures_app", "0016_obligations")]

    operations = [
        migrations.RunPython(step, migrations.RunPython.noop)
        for step in (mark_the_recordings, list_the_obligations)
    ]
