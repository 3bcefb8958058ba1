"""The flaws of a run, of a change or of a whole tree, and which of them are meant."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from fixtures_app.models import ChangeSet, Project, Review, Run
from fixtures_app.models.fields import batches
from fixtures_app.rule import keys
from fixtures_app.summaries.sources import ShownSource, sources_on
from promptreview.flaws.flaw import Flaw, SharedFlaw
from promptreview.paths import FLAW_PREFIX
from promptreview.reporting.flaws import Told, with_flaw_lines
from promptreview.reporting.overview import OverviewLine
from promptreview.reporting.sources import Source
from promptreview.stored import from_stored

_EXAMPLES = 3


class ShownFlaw(NamedTuple):
    flaw: Flaw
    fixtures: int = 1
    # The first few paths, each with the id of its change if it has one.
    examples: Sequence[tuple[str, int | None]] = ()
    meant_by: Review | None = None
    source: Source | None = None
    shown_source: ShownSource | None = None

    @property
    def is_raised(self) -> bool:
        return not (self.meant_by or self.flaw.is_mended)

    @property
    def others(self) -> int:
        return self.fixtures - len(self.examples)


def meant(project: Project, flaws: Iterable[Flaw]) -> dict[str, Review]:
    """By the flaw's id: the decision that stands."""
    hashes = {keys.path(FLAW_PREFIX + each.id) for each in flaws}
    return {
        decision.path.removeprefix(FLAW_PREFIX): decision.review
        for batch in batches(hashes)
        for decision in project.decisions.standing()
        .filter(path_hash__in=batch)
        .select_related("review__user")
    }


def of_set(run: Run, change_set: ChangeSet | None) -> list[ShownFlaw]:
    stored = change_set.flaws if change_set and not change_set.is_outdated else []
    if not (change_set and stored):
        return []
    positions = [each["cause"][0] for each in stored if each["cause"]]
    cards = {card.position: card for card in change_set.cards.filter(position__in=positions)}
    sources, shown = sources_on(run, cards.values()), []
    for each in stored:
        found = ShownFlaw(from_stored(Flaw, each["flaw"]), each["fixtures"], each["examples"])
        number, position = each["cause"] or (-1, 0)
        if (card := cards.get(number)) and (source := sources[card.pk].get(position)):
            in_words = ShownSource.of(run, card.shared_edits[position], source)
            found = found._replace(source=source, shown_source=in_words)
        shown.append(found)
    return _with_decisions(run.project, shown)


def of_fixture(project: Project, flaws: Iterable[Flaw]) -> list[ShownFlaw]:
    once: dict[str, ShownFlaw] = {}
    for flaw in flaws:
        once.setdefault(flaw.id, ShownFlaw(flaw))
    return _with_decisions(project, list(once.values()))


def of_tree(project: Project, flaws: Iterable[SharedFlaw]) -> list[ShownFlaw]:
    shown = [
        ShownFlaw(flaw.flaw, len(flaw.places), [(it, None) for it in list(flaw.places)[:_EXAMPLES]])
        for flaw in flaws
    ]
    return _with_decisions(project, shown)


def _with_decisions(project: Project, flaws: list[ShownFlaw]) -> list[ShownFlaw]:
    """A flaw that was meant is not mended by going."""
    reviews = meant(project, (each.flaw for each in flaws))
    kept = (each for each in flaws if not (each.flaw.is_mended and each.flaw.id in reviews))
    return [each._replace(meant_by=reviews.get(each.flaw.id)) for each in kept]


def overview_with_flaws(run: Run) -> list[OverviewLine]:
    flaws = [each for each in of_set(run, run.own) if not each.meant_by]
    told = [Told(each.flaw, each.fixtures, each.source) for each in flaws]
    return with_flaw_lines(told, run.own.overview_lines if run.own else [])


def without_meant(
    project: Project, lists: list[list[dict[str, Any]]]
) -> list[list[dict[str, Any]]]:
    """Each list is a change's stored findings."""
    quiet = meant(project, (flaw for each in lists for flaw in Flaw.among(each)))
    return [[it for it in each if it.get("flaw", {}).get("id") not in quiet] for each in lists]
