"""The requests that one test sent, as capture writes them."""

from promptreview.errors import FormatError
from promptreview.formats.cassettes import fields
from promptreview.formats.documents import Body, Captured, Interaction, Json, Request
from promptreview.formats.leftovers import left_over
from promptreview.formats.prompt import check_version, join_texts

# Stands for the address of what a test passed to `assert_prompt`.
ASSERTED = "assert_prompt"


def read(value: Json) -> Captured | None:
    keys = value.keys() if isinstance(value, dict) else set()
    if not keys >= {"promptreview", "requests"} or keys & {"outputs", "calls"}:
        return None
    check_version(value)
    rest = {key: item for key, item in value.items() if key != "promptreview"}
    entries = rest.pop("requests")
    if not isinstance(entries, list):
        raise FormatError('"requests" must be a list')
    test, shared = (fields.text(rest.pop(key, None)) for key in ("test", "shared_fixture"))
    interactions = tuple(_interaction(fields.mapping(entry, "request")) for entry in entries)
    return Captured(interactions, left_over(rest), test, shared)


def without_endpoint(value: Json) -> Request:
    return Request("CALL", ASSERTED, {}, Body("text" if isinstance(value, str) else "json", value))


def _interaction(entry: dict[str, Json]) -> Interaction:
    request = without_endpoint(join_texts(entry.pop("body", None), entry))
    if endpoint := fields.text(entry.pop("endpoint", None)):
        method, _, address = endpoint.partition(" ")
        request = Request(
            method, f"https://{address}", fields.headers(entry, "headers"), request.body
        )
    return Interaction(request, None, left_over(entry))
