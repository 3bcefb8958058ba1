"""Loading the decisions that bear on some changes, and asking the rule about them."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from django.db.models import Exists, OuterRef

from fixtures_app.models import Change, Decision, Landing, Project, Review
from fixtures_app.models.fields import among, batches
from fixtures_app.review.ownership import Ownership
from fixtures_app.rule import keys
from fixtures_app.rule.acceptance import worst
from fixtures_app.rule.edits import from_rows
from fixtures_app.rule.verdicts import Claim, Decided, Fixture, Pair, Rejections, Verdict

# All that `judge` reads of a change.
NEEDED = (
    *("project", "key", "path", "old_path", "old_content", "new_content", "settings"),
    *("subject", "old_subject", "edit_ids", "state", "final"),
    *("touched", "unread", "comparison_version", "known_values"),
)
# Where there are owners, only an admin accepts a baseline.
_OVERRIDING = (Review.Via.OVERRIDE, Review.Via.BASELINE)
_STANDING = Decision.objects.standing().values_list(
    *("project", "subject", "path", "old_path", "deleted", "content", "compared_with", "settings"),
    *("edits", "others", "review", "review__action", "review__user", "review__via"),
    named=True,
)


def judge(project: Project, changes: Collection[Change]) -> dict[str, list[Verdict]]:
    """By each change's key, a verdict on each of its `ids`. Sets `state` and `final`, unsaved."""
    return Judge(project).verdicts(changes) if changes else {}


class Judge:
    """Loads once what bears on the whole project, for changes that come a batch at a time."""

    def __init__(self, project: Project) -> None:
        self._project, self._ownership = project, Ownership(project)
        self._rejections, self._renames = standing_rejections(project), LandedRenames(project)

    def verdicts(self, changes: Collection[Change]) -> dict[str, list[Verdict]]:
        paths = {it.key: self._renames.with_earlier({it.path, it.old_path}) for it in changes}
        decided = _decided_at(self._project, {path for own in paths.values() for path in own})
        subjects = {key for change in changes for key in change.subject_keys}
        subjects |= {each.pair.subject for own in decided.values() for each in own}
        landed, verdicts = final_subjects(self._project, subjects), {}
        for change in changes:
            change.final = landed.issuperset(change.subject_keys)
            own = [each for path in paths[change.key] for each in decided.get(path, ())]
            found = Fixture(own, self._rejections, landed).verdicts(
                change.pair,
                change.pair_key,
                change.ids,
                has_landed=change.final,
                needs=self._ownership.needs(change),
            )
            change.state, verdicts[change.key] = worst(each.state for each in found), found
        return verdicts


def standing_rejections(project: Project) -> Rejections:
    reviews = project.reviews.filter(is_project_wide=True)
    if not reviews.exists():
        return Rejections({})
    # Undo brings back what a review had replaced. An admin's withdrawal does not.
    undone = Decision.objects.filter(
        review=OuterRef("pk"), withdrawal__review__user=OuterRef("user")
    )
    rejected = {}
    overruled: set[Claim] = set()
    rows = reviews.with_standing().annotate(undone=Exists(undone))
    for pk, edits, overrules, stands, is_undone in rows.values_list(
        "pk", "rejected", "overrules", "stands", "undone"
    ):
        if stands:
            rejected[pk] = from_rows(edits)
        if not is_undone:
            overruled.update(map(tuple, overrules))
    return Rejections(rejected, overruled)


def _decided_at(project: Project, paths: Iterable[str]) -> dict[str, list[Decided]]:
    decided: dict[str, list[Decided]] = defaultdict(list)
    for batch in batches(map(keys.path, paths)):
        for row in _STANDING.filter(path_hash__in=among(batch)):
            # Checked here. In SQL, it would make the database pick a slower index.
            if row.project == project.pk:
                old = row.old_path or row.path, row.compared_with
                new = row.path, "" if row.deleted else row.content
                approves = row.review__action == Review.Action.APPROVE
                pair = Pair(row.subject, old, new, row.settings)
                decided[row.path].append(
                    Decided(
                        row.review,
                        approves,
                        pair,
                        row.edits,
                        row.others,
                        row.review__user,
                        row.review__via in _OVERRIDING,
                    )
                )
    return decided


def final_subjects(project: Project, subjects: Iterable[str]) -> set[str]:
    """Those that were approved while on the default branch."""
    landings = Landing.objects.filter(approved=True).values_list("subject", "run__project")
    return {
        subject
        for batch in batches(subjects)
        for subject, owner in landings.filter(subject__in=among(batch))
        if owner == project.pk
    }


class LandedRenames:
    """So that an approval follows a fixture that is renamed while its branch is open."""

    def __init__(self, project: Project) -> None:
        self._earlier: dict[str, list[str]] = defaultdict(list)
        self._later: dict[str, list[str]] = defaultdict(list)
        landings = Landing.objects.filter(run__project=project)
        renames = landings.filter(renamed_to__gt="", approved=True)
        if not renames.exists():
            return
        # If another file has taken the old path since, the decisions there may be about that one.
        later = landings.filter(path_hash=OuterRef("path_hash"), run__gt=OuterRef("run"))
        for old, new in renames.exclude(Exists(later)).values_list("path", "renamed_to"):
            self._earlier[new].append(old)
            self._later[old].append(new)

    def with_earlier(self, paths: set[str]) -> set[str]:
        return _reachable(paths, self._earlier)

    def with_later(self, paths: set[str]) -> set[str]:
        return _reachable(paths, self._later)


def _reachable(paths: set[str], steps: dict[str, list[str]]) -> set[str]:
    found, fresh = set(), paths - {""}
    while fresh:
        found |= fresh
        fresh = {each for path in fresh for each in steps.get(path, ())} - found
    return found
