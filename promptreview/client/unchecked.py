"""Which committed cassettes a re-record should have checked and did not, and why."""

import re
from itertools import compress

from promptreview.client.manifest import Manifest
from promptreview.client.originals import is_cassette
from promptreview.client.rerecording import Rerecorded
from promptreview.client.workers import parallel_map
from promptreview.reporting.nights import DELETED

_REWRITE_FLAG = re.compile(r"--record-mode[= ]rewrite")
_OVERRIDE = (
    "pytest-recording lets a `record_mode` in `vcr_config` or in a `vcr` mark override the flag"
)


def unconfirmed(done: Rerecorded) -> dict[str, str]:
    """The recordings that no passing test stands behind. Any of them may be cut off."""
    unknown = done.changes.files.keys() - done.tests.opened.keys() if done.status else ()
    why = f"the command exited with {done.status}, and its test is not known to have passed"
    spoiled = {path: why for path, why in done.tests.spoiled.items() if path in done.changes.files}
    return dict.fromkeys(unknown, why) | spoiled


def not_recorded(manifest: Manifest, done: Rerecorded) -> dict[str, str]:
    """A suite that runs to its end may leave cassettes out on purpose. Those are not counted."""
    untouched = manifest.committed.keys() - done.changes.files.keys() - done.changes.deleted
    deleted = done.changes.deleted & manifest.committed.keys()
    reasons = {path: done.tests.spoiled.get(path, DELETED) for path in deleted}
    for path in untouched & done.tests.opened.keys():
        mode = done.tests.opened[path].record_mode
        reasons[path] = f"a test opened it in the record mode '{mode}' and recorded nothing"
    ran_to_its_end = bool(done.tests.opened) and not done.tests.cut_short
    if done.status and not ran_to_its_end:
        why = f"the command exited with {done.status} and had not recorded it"
    elif not done.changes.files.keys() & manifest.committed.keys() and not reasons:
        why = "the command recorded no cassette"
    else:
        return reasons
    others = _cassettes_among(manifest, sorted(untouched - reasons.keys()))
    return reasons | dict.fromkeys(others, why)


def advice(command: list[str], done: Rerecorded, paths: set[str]) -> str:
    """What to do about the `paths` that were not recorded. A failed command's log says it."""
    replayed = (paths - done.changes.deleted) & done.tests.opened.keys()
    if not replayed and (done.status or paths <= done.changes.deleted):
        return ""
    if not _REWRITE_FLAG.search(" ".join(command)):
        return f"For pytest-recording, pass --record-mode=rewrite. Mind that {_OVERRIDE}."
    if replayed:
        return (
            f"Those tests replayed their cassettes: {_OVERRIDE}, and `vcr.use_cassette` never "
            "reads it. Remove that `record_mode`, or deselect the tests that must not be recorded."
        )
    return f"Were the tests skipped or deselected? If they ran, mind that {_OVERRIDE}."


def _cassettes_among(manifest: Manifest, paths: list[str]) -> list[str]:
    files = [manifest.workspace.root / path for path in paths]
    size = sum(manifest.committed[path].size for path in paths)
    answers = parallel_map(is_cassette, files, size)
    return list(compress(paths, answers))
