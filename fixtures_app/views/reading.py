"""Whether a person has been shown all of a change, so that Approve may be offered."""

from typing import NamedTuple

from django.utils.crypto import constant_time_compare, salted_hmac

from fixtures_app.panes.layout import Panes
from fixtures_app.panes.options import ONE_SIDED
from fixtures_app.views.access import ProjectRequest

_PLACES = ("start", "at", "block", "open", "to", "only", "read")


class Reading(NamedTuple):
    # Where to go before approving. Empty once all was shown.
    next_address: str = ""
    label: str = ""
    # For the link to the next page: all before it was shown to this person.
    proof: str | None = None


def reading_of(request: ProjectRequest, panes: Panes) -> Reading:
    def address(**changes: object) -> str:
        query = request.GET.copy()
        for name in (*_PLACES, *changes):
            query.pop(name, None)
        query.update({name: str(value) for name, value in changes.items() if value})
        return f"{request.path}?{query.urlencode()}"

    options, page = panes.options, panes.page
    if options.layout in ONE_SIDED and panes.has_two_sides:
        return Reading(address(layout=None), "Show both sides, then approve")
    is_in_order = not page.start or constant_time_compare(
        request.GET.get("read", ""), _proof(request, page.start)
    )
    if options.only is not None or not is_in_order:
        return Reading(address(), "Read all, then approve")
    if page.next_start:
        proof = _proof(request, page.next_start)
        return Reading(address(start=page.next_start, read=proof), "Read on, then approve", proof)
    return Reading()


def _proof(request: ProjectRequest, start: int) -> str:
    """A link that is passed on proves nothing for the one who gets it."""
    view = [request.GET.get(name, "") for name in ("raw", "since", "json")]
    shown = f"{request.user.pk} {request.path} {view} {start}"
    return salted_hmac("promptreview.read", shown, algorithm="sha256").hexdigest()[:16]
