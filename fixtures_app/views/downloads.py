"""Exports as files."""

import csv
from collections.abc import Iterable, Iterator

from django.http import StreamingHttpResponse

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n", "＝", "＋", "－", "＠")
_MEDIA_TYPES = {"csv": "text/csv", "json": "application/json", "md": "text/markdown"}


def download(name: str, suffix: str, pieces: Iterable[str]) -> StreamingHttpResponse:
    return StreamingHttpResponse(
        # A fixture can hold half of a surrogate pair.
        (each.encode("utf-8", "backslashreplace") for each in pieces),
        content_type=f"{_MEDIA_TYPES[suffix]}; charset=utf-8",
        headers={"Content-Disposition": f'attachment; filename="{name}.{suffix}"'},
    )


class _Echo:
    def write(self, line: str) -> str:
        return line


def csv_lines(names: Iterable[str], rows: Iterable[Iterable[str]]) -> Iterator[str]:
    writer = csv.writer(_Echo(), quoting=csv.QUOTE_ALL)
    # The byte-order mark is how Excel learns that this is UTF-8.
    yield "\ufeff" + writer.writerow(names)
    for cells in rows:
        yield writer.writerow(
            "'" + cell if cell.lstrip(" ").startswith(_FORMULA_STARTS) else cell for cell in cells
        )
