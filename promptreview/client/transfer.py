"""Sending the content that the server lacks. Each file is checked for secrets first."""

from collections.abc import Callable, Iterator
from functools import partial

from promptreview import credentials, limits
from promptreview.client.api import Server
from promptreview.client.git import CommittedFile, Git
from promptreview.client.manifest import Content
from promptreview.client.workers import parallel_map
from promptreview.config import Workspace
from promptreview.formats.compression import pack
from promptreview.hashing import sha256

_BATCH_BYTES = 2 * limits.MEGABYTE
_BATCH_FILES = 500


Withheld = dict[str, dict[str, object]]


def send_missing(
    server: Server,
    workspace: Workspace,
    wanted: list[Content],
    progress: Callable[[int, int], None],
) -> None:
    """Content that holds a secret stays here, and its reference is changed to say so."""
    batches = list(_batches(wanted))
    total, done = sum(content.size for batch in batches for content in batch), 0
    withheld: Withheld = {}
    send = partial(_check_and_send, workspace, server)
    for batch, kept in zip(batches, parallel_map(send, batches, total), strict=True):
        withheld |= kept
        done += sum(content.size for content in batch)
        progress(done, total)
    _mark(wanted, withheld)


def store_missing(
    put: Callable[[list[bytes]], object], workspace: Workspace, wanted: list[Content]
) -> None:
    """The same, for a server in this process."""
    withheld: Withheld = {}
    for batch in _batches(wanted):
        blobs, kept = _check(workspace, batch)
        put(blobs)
        withheld |= kept
    _mark(wanted, withheld)


def _mark(wanted: list[Content], withheld: Withheld) -> None:
    for content in wanted:
        if reference := withheld.get(content.name):
            content.reference.clear()
            content.reference.update(reference)


def _batches(contents: list[Content]) -> Iterator[list[Content]]:
    batch: list[Content] = []
    size = 0
    for content in {content.name: content for content in contents}.values():
        if batch and (size + content.size > _BATCH_BYTES or len(batch) == _BATCH_FILES):
            yield batch
            batch, size = [], 0
        batch.append(content)
        size += content.size
    if batch:
        yield batch


def _check(workspace: Workspace, batch: list[Content]) -> tuple[list[bytes], Withheld]:
    entries = [content.source for content in batch if isinstance(content.source, CommittedFile)]
    committed = iter(Git(workspace.root).contents(entries))
    blobs, withheld = [], Withheld()
    for content in batch:
        data = content.source if isinstance(content.source, bytes) else next(committed)
        if secrets := credentials.find_in_bytes(content.path, data, workspace.settings):
            reasons = [f"{secret.where} {secret.remedy}"[:1000] for secret in secrets[:20]]
            withheld[content.name] = {"sha256": sha256(data), "withheld": reasons}
        else:
            blobs.append(data)
    return blobs, withheld


def _check_and_send(workspace: Workspace, server: Server, batch: list[Content]) -> Withheld:
    blobs, withheld = _check(workspace, batch)
    if blobs:
        frames = b"".join(map(pack, blobs))
        server.request("frames", frames, {"Content-Type": "application/zstd"})
    return withheld
