"""Checking that what is stored is what its hash says, and that nothing needed is gone."""

from collections.abc import Iterator

from fixtures_app.content import store
from fixtures_app.models import Project
from fixtures_app.operations.pruning import referenced
from promptreview.formats.compression import zstd
from promptreview.hashing import git_oid, sha256


def faults_in(project: Project) -> Iterator[str]:
    for decision in project.decisions.iterator():
        if decision.as_subject().key != decision.subject:
            yield f"decision {decision.pk} on {decision.path} does not match its key"
    damaged = False
    for pk in list(project.blobs.filter(erased=False).values_list("pk", flat=True)):
        for blob in project.blobs.filter(pk=pk, erased=False):
            try:
                data = zstd.decompress(blob.packed)
                intact = (sha256(data), git_oid(data), len(data)) == (
                    blob.sha256,
                    blob.git_oid,
                    blob.size,
                )
            except zstd.ZstdError:
                intact = False
            if not intact:
                damaged = True
                yield f"{blob.sha256} is damaged"
    if damaged:
        return  # A damaged manifest cannot be read, so what it refers to is not known.
    with project.locked():
        reports = project.runs.values_list("report", flat=True).distinct()
        withheld = {
            name
            for report in reports
            for name in store.get_json(project, report).get("withheld", ())
        }
        withheld |= set(
            project.changes.filter(unavailable=True).values_list("new_content", flat=True)
        )
        needed = referenced(project) - withheld
        missing = needed - store.present(project, needed)
    yield from (f"{name} is missing" for name in sorted(missing))
