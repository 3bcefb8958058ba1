"""What the client found out about a run's edits: the source lines that they come from."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple, Self
from urllib.parse import quote

from django.db.models import OrderBy, OuterRef, Q, Subquery
from django.db.models.functions import Coalesce

from fixtures_app.models import Card, Run
from promptreview.compare.groups import SharedEdit
from promptreview.reporting.sources import CodeLine, Source, is_unexplained, lead_in


class ShownSource(NamedTuple):
    lead_in: str
    # Each line with its address at the forge, if that is known.
    links: list[tuple[CodeLine, str]]
    more: int
    unexplained: bool

    @classmethod
    def of(cls, run: Run, edit: SharedEdit, source: Source | None) -> Self | None:
        if source is None:
            return None
        links = [(line, _link_to(run, line)) for line in source.lines]
        return cls(lead_in(edit, source), links, source.more, is_unexplained(edit, source))


def sources_on(run: Run, cards: Iterable[Card]) -> dict[int, dict[int, Source]]:
    """By card, then by the edit's position."""
    found: dict[int, dict[int, Source]] = defaultdict(dict)
    for row in run.source_lines.filter(card__in=[card.pk for card in cards]):
        found[row.card_id][row.edit] = Source([CodeLine(*line) for line in row.lines], row.more)
    return found


def card_order(run: Run) -> tuple[OrderBy, str]:
    """Unexplained cards first. That is known per run, and several runs share a card."""
    said = run.source_lines.filter(card=OuterRef("pk")).values("card_comes_first")[:1]
    return Coalesce(Subquery(said), Q(severity="urgent")).desc(), "position"


def _link_to(run: Run, line: CodeLine) -> str:
    """The forges all have a commit's files under `blob`, beside `commit`."""
    site, found, _ = run.commit_url.rpartition("/commit/")
    if not found:
        return ""
    commit = run.base.commit if line.removed and run.base else run.commit
    return f"{site}/blob/{commit}/{quote(line.path)}?plain=1#L{line.number}"
