"""Recordings: requests and their answers, however a recorder keeps them.

`search` goes through a document, and the other modules each read one thing that it may meet. They
take the fields that they read out of the mapping that they are given. What remains is kept in
`unread`, and compared too.
"""

from promptreview.formats.cassettes import httprr
from promptreview.formats.cassettes.search import Search
from promptreview.formats.documents import Cassette, Json
from promptreview.formats.leftovers import left_over


def read(value: Json) -> Cassette | None:
    """A file with only the bodies of requests is no recording: the product wrote all of it."""
    found, rest = Search().through(value)
    if any(each.response or each.request.url or each.name for each in found) or _is_empty(value):
        unread = rest if isinstance(rest, dict) else {"other entries": rest}
        return Cassette(tuple(found), left_over(unread))
    return None


def read_trace(data: bytes) -> Cassette | None:
    """Go's httprr, the one layout that is neither JSON nor YAML."""
    entries = httprr.entries(data)
    if entries is None:
        return None
    search = Search()
    return Cassette(tuple(search.read(httprr.interaction, entry) for entry in entries))


def _is_empty(file: Json) -> bool:
    """With no entry to go by, only a recorder's own keys show a cassette."""
    match file:
        case {"interactions": []} | {"http_interactions": []} | {"log": {"entries": []}}:
            return True
        case {"requests": [], "responses": []} | {"Entries": [], "Variables": _}:
            return True
        case {"mappings": []}:
            return bool(file.keys() <= {"mappings", "meta"})
    return False
