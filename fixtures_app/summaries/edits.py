"""Where each edit of some cards stands: who decided it, why, and what people have said."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from django.db.models import Count, Q, QuerySet

from fixtures_app.models import Card, CardRow, Change, Comment, CommentedEdit, Review, Run
from fixtures_app.rule import keys
from fixtures_app.rule.acceptance import State, worst
from fixtures_app.rule.owners import Wait


@dataclass
class Standing:
    # How many of its rows are in each state.
    rows: Counter[str] = field(default_factory=Counter)
    reviews: list[Review] = field(default_factory=list)
    # Of another wording at the same place.
    earlier: list[Review] = field(default_factory=list)
    comments: list[Comment] = field(default_factory=list)
    waits: list[Wait] = field(default_factory=list)
    # Some of its rows wait for any reviewer.
    is_anyones: bool = False

    @property
    def state(self) -> State:
        return worst([State.APPROVED, *(each for each in State if self.rows[each])])


def standings(run: Run, cards: Collection[Card]) -> dict[int, dict[int, Standing]]:
    """By the card's id, and then by the edit's position."""
    found: dict[int, dict[int, Standing]] = defaultdict(lambda: defaultdict(Standing))
    if not cards:
        return found
    rows = CardRow.objects.filter(card__in=[card.pk for card in cards]).exclude(state="")
    fields = ("card", "edit", "state", "waits", "reviews", "earlier_reviews")
    groups = list(rows.values_list(*fields).annotate(Count("pk")).order_by())
    reviews = reviews_named(text for *_, own, earlier, _ in groups for text in (own, earlier))
    for card, position, state, waits, own, earlier, number in groups:
        standing = found[card][position]
        standing.rows[state] += number
        standing.waits += waits_in(waits)
        standing.is_anyones |= state == State.UNDECIDED and not waits
        standing.reviews = _with(standing.reviews, own, reviews)
        standing.earlier = _with(standing.earlier, earlier, reviews)
    for card, position, comment in _comments(run, rows):
        found[card][position].comments.append(comment)
    return found


def waits_in(stored: str) -> list[Wait]:
    """From a card's row."""
    return [Wait(*each) for each in json.loads(stored or "[]")]


def reviews_named(texts: Iterable[str]) -> dict[int, Review]:
    """`texts` are ids with spaces between them, as a card's rows hold them."""
    ids = {int(pk) for text in texts for pk in text.split()}
    return Review.objects.select_related("user").defer("rejected", "overrules").in_bulk(ids)


def reviews_of(run: Run, state: State) -> list[Review]:
    """Those that gave some edit of the run this state, oldest first."""
    rows = CardRow.objects.filter(card__change_set__in=run.set_ids, state=state)
    found = reviews_named(rows.values_list("reviews", flat=True).distinct())
    wanted = Review.Action.REJECT if state == State.REJECTED else Review.Action.APPROVE
    return [found[pk] for pk in sorted(found) if found[pk].action == wanted]


def _with(known: list[Review], more: str, reviews: dict[int, Review]) -> list[Review]:
    return sorted({*known, *(reviews[int(pk)] for pk in more.split())}, key=lambda each: each.pk)


def _comments(run: Run, rows: QuerySet[CardRow]) -> list[tuple[int, int, Comment]]:
    anywhere = CommentedEdit.objects.filter(comment__project=run.project_id)
    if not anywhere.exists():
        return []
    thread = keys.comment_thread(branch=run.branch, path="")
    here = anywhere.filter(comment__thread=thread).exclude(spot="")
    discussed = rows.filter(Q(key__in=anywhere.values("key")) | Q(spot__in=here.values("spot")))
    places: dict[str, set[tuple[int, int]]] = defaultdict(set)
    for card, position, *names in discussed.values_list("card", "edit", "key", "spot").distinct():
        for name in filter(None, names):
            places[name].add((card, position))
    links = anywhere.filter(
        Q(key__in=discussed.values("key"))
        | Q(spot__in=discussed.exclude(spot="").values("spot"), comment__thread=thread)
    )
    found = {
        (*place, link.comment)
        for link in links.select_related("comment__user")
        for name in (link.key, link.spot if link.comment.thread == thread else "")
        for place in places.get(name, ())
    }
    return sorted(found, key=lambda each: each[2].pk)


def comments_on_fixtures(run: Run) -> list[tuple[int, str, Comment]]:
    """Each with the id and the path of the run's change that it is on, oldest first."""
    comments = run.project.comments.exclude(subject="")
    if not comments.exists():
        return []
    # A subject names its path in any project. With the project, SQLite would take the wrong index.
    discussed = Change.objects.filter(subject__in=comments.values("subject")).values("path_hash")
    changes = Change.objects.filter(sets__in=run.set_ids, path_hash__in=discussed)
    by_name = {
        name: (pk, path)
        for pk, path, subject in changes.values_list("pk", "path", "subject")[:400]
        for name in (subject, keys.comment_thread(branch=run.branch, path=path))
    }
    found = comments.filter(Q(subject__in=by_name) | Q(thread__in=by_name)).select_related("user")
    return [
        (*(by_name.get(each.subject) or by_name[each.thread]), each)
        for each in found.order_by("pk")
    ]
