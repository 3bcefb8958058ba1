"""Laying out the document and its sentences in tables, so that a page reads only what it shows."""

import json
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from typing import NamedTuple

from django.db.models import Count, Max

from fixtures_app.models import Landing, Placement, Project, PromptIndex, Sentence, Wording
from fixtures_app.models.fields import batches, insert
from fixtures_app.people.owners import as_rule
from fixtures_app.prompts.sentences import Said, folded, said_in, section_key
from fixtures_app.prompts.timeline import Step, Timeline
from fixtures_app.summaries import overview
from fixtures_app.summaries.main_line import MainLine
from promptreview.compare.version import COMPARISON_VERSION
from promptreview.hashing import fingerprint

# A section's further wordings are on a page of its own.
WORDINGS_SHOWN = 4
_PAGE_CHARACTERS = 40_000
# What a wording's heading and origin weigh on a page, beside its text.
_WORDING_CHARACTERS = 700
# Raise it when this folder would fill the tables differently.
_LAYOUT = 1

# By content: each wording's key and lanes. None if the content is not on the server.
_Held = Mapping[str, Mapping[str, Sequence[str]] | None]


def key_of(project: Project) -> str:
    """A push that changes no fixture, and a decision on a branch, leave it as it is."""
    run = overview.reference_run(project)
    # A landing changes only by being approved, which lowers the run's count of open changes.
    landings = Landing.objects.filter(run__project=project).aggregate(Max("pk"), Count("pk"))
    return fingerprint(
        (COMPARISON_VERSION, _LAYOUT, str(project.pruned_at), project.baseline_id),
        run and (run.manifest, sum(each.undecided + each.rejected for each in run.sets)),
        list(landings.values()),
        list(project.owner_rules.order_by("pk").values_list("pk", "lanes", "paths")),
    )


def stored(project: Project) -> PromptIndex | None:
    return PromptIndex.objects.filter(project=project, key=key_of(project)).first()


def build(project: Project, seconds: float = float("inf")) -> PromptIndex | None:
    """None if the contents were not all read in time, or if the project moved on meanwhile."""
    key, line = key_of(project), MainLine(project)
    accepted = overview.accepted(project)
    landed = overview.fixtures_among(line.files_at(line.runs[-1])) if line.runs else {}
    runs = _steps(project, line, landed)
    files = [*accepted.items(), *landed.items()]
    files += ((step.path, content) for run in runs for step, content in run if content)
    if (held := _held(project, files, seconds)) is None:
        return None
    wanted = {name for own in held.values() for name in own or ()}
    wordings = wordings_by_key(project, wanted)
    if lost := wanted - wordings.keys():
        # They were pruned while they were read again.
        for batch in batches(name for name, own in held.items() if not lost.isdisjoint(own or ())):
            project.readings.filter(content__in=batch).delete()
        return None
    # Most wordings differ in one sentence, so each of the others is kept only once.
    said: dict[str, Said] = {}
    sentences = {
        name: [said.setdefault(it.key, it._replace(text="")) for it in said_in(each) if it.key]
        for name, each in wordings.items()
    }
    uses = _uses(project, held, accepted, landed)
    placements = list(_placements(wordings, uses, _sections(wordings, held, uses, landed)))
    del wordings, said, files  # What follows needs their memory.
    timeline = Timeline(sentences)
    for run in runs:
        timeline.advance([(step, _keys(held[content])) for step, content in run])
    rows = list(_sentences(placements, sentences, uses, timeline))
    with project.locked():
        if key_of(project) != key:
            return None
        PromptIndex.objects.filter(project=project).delete()
        index = PromptIndex.objects.create(
            project=project,
            key=key,
            pages=placements[-1].page if placements else 1,
            unavailable=sum(held[content] is None for content in accepted.values()),
        )
        for model, names, own in (
            (Placement, _Placed._fields, placements),
            (Sentence, _Listed._fields, rows),
        ):
            insert(model, ("index_id", *names), ((index.pk, *each) for each in own))
    return index


def _held(project: Project, files: list[tuple[str, str]], seconds: float) -> _Held | None:
    """A few readings at a time, and what they repeat only once, since all would fill the memory."""
    deadline, shared = time.monotonic() + seconds, cache(lambda value: value)
    held: dict[str, dict[str, Sequence[str]] | None] = {"": {}}
    for batch in batches({content: (path, content) for path, content in files}.values(), 500):
        left = deadline - time.monotonic()
        read = overview.readings_of(project, batch, left, also="instructions")
        if len(read) < len(batch):
            return None
        for content, each in read.items():
            own = {shared(key): shared(tuple(lanes)) for key, lanes in each.instructions.items()}
            held[content] = own if each.is_available else None
    return held


def wordings_by_key(project: Project, keys: set[str]) -> dict[str, Wording]:
    return {it.key: it for batch in batches(keys) for it in project.wordings.filter(key__in=batch)}


def forget_unread(project: Project) -> None:
    """After readings were deleted: the index, and the wordings that only they had."""
    PromptIndex.objects.filter(project=project).delete()
    read = project.readings.values_list("instructions", flat=True).iterator()
    used = {key for own in read for key in own}
    for batch in batches(set(project.wordings.values_list("key", flat=True)) - used):
        project.wordings.filter(key__in=batch).delete()


def _keys(own: Mapping[str, object] | None) -> list[str] | None:
    return None if own is None else list(own)


def _steps(
    project: Project, line: MainLine, landed: Mapping[str, str]
) -> list[list[tuple[Step, str]]]:
    """For each run in order, its steps and the content that each leaves."""
    if project.head_id is None:
        return [
            [(Step(run, path, "", True), content) for path, content in landed.items()]
            for run in line.runs
        ]
    rows = Landing.objects.filter(run__project=project).exclude(path__startswith="/").defer("edits")
    landings = [each for each in rows.iterator() if each.run_id in line.order]
    runs: dict[int, dict[str, tuple[Step, str]]] = defaultdict(dict)
    # In one run, a file may leave a path and another may take it.
    for each in sorted(landings, key=lambda it: (not it.deleted, it.path)):
        step = Step(each.run_id, each.path, each.subject, each.approved)
        runs[each.run_id][each.path] = step, "" if each.deleted else each.content
    for run_id, content, undone in line.reverts(landings):
        runs[run_id][undone.path] = Step(run_id, undone.path, "", True), content
    return [list(runs[pk].values()) for pk in line.runs if pk in runs]


class _Use(NamedTuple):
    """The paths that have a wording, and the rules that own it in any of them."""

    accepted: list[str]
    landed: list[str]
    owners: set[int]


def _uses(
    project: Project, held: _Held, accepted: Mapping[str, str], landed: Mapping[str, str]
) -> dict[str, _Use]:
    rules = [as_rule(each, set()) for each in project.owner_rules.all()]
    uses: dict[str, _Use] = defaultdict(lambda: _Use([], [], set()))
    for files in (accepted, landed):
        for path, content in sorted(files.items()):
            for key, lanes in (held[content] or {}).items():
                use = uses[key]
                (use.accepted if files is accepted else use.landed).append(path)
                use.owners.update(
                    it.id for it in rules if it.id not in use.owners and it.owns([path], lanes)
                )
    return dict(uses)


def _sections(
    wordings: Mapping[str, Wording],
    held: _Held,
    uses: Mapping[str, _Use],
    landed: Mapping[str, str],
) -> list[list[str]]:
    """Each section's wordings, the usual one first. Texts stand as in the prompts, then tools."""
    names = {key: section_key(wordings[key]) for key in uses}
    sections: dict[str, list[str]] = defaultdict(list)
    for key in sorted(uses, key=lambda key: (-len(uses[key].accepted), -len(uses[key].landed))):
        sections[names[key]].append(key)
    # The fullest prompt gives the order, and the others' sections go behind their neighbours.
    following: dict[str, str] = {"": ""}
    last = ""
    prompts = (tuple(names[key] for key in held[it] or ()) for _, it in sorted(landed.items()))
    for prompt in [*sorted(dict.fromkeys(prompts), key=len, reverse=True), *zip(sections)]:
        previous = last
        for name in prompt:
            if name not in following:
                following[name], following[previous] = following[previous], name
                last = name if previous == last else last
            previous = name
    ordered, name = [], following[""]
    while name:
        ordered.append(sections[name])
        name = following[name]
    return sorted(ordered, key=lambda keys: wordings[keys[0]].is_tool)


class _Placed(NamedTuple):
    position: int
    page: int
    wording: str
    section: str
    folded: str
    section_fixtures: int
    section_wordings: int
    rank: int
    accepted: int
    landed: int
    path: str


def _placements(
    wordings: Mapping[str, Wording], uses: Mapping[str, _Use], sections: list[list[str]]
) -> Iterator[_Placed]:
    page, filled = 1, 0
    for position, keys in enumerate(sections):
        size = sum(len(wordings[key].text) + _WORDING_CHARACTERS for key in keys[:WORDINGS_SHOWN])
        if filled and filled + size > _PAGE_CHARACTERS:
            page, filled = page + 1, 0
        filled += size
        usual, fixtures = wordings[keys[0]], {path for key in keys for path in uses[key].accepted}
        section = section_key(usual), folded(usual.section), len(fixtures), len(keys)
        # What nobody has agreed to must not be hidden among hundreds of wordings.
        others = sorted(keys[1:], key=lambda key: bool(uses[key].accepted))
        for rank, key in enumerate([keys[0], *others]):
            accepted, landed, _ = uses[key]
            own = len(accepted), len(landed), (accepted or landed)[0]
            yield _Placed(position, page, key, *section, rank, *own)


class _Listed(NamedTuple):
    key: str
    position: int
    wording: str
    folded: str
    fixtures: int
    owners: str
    life: str


def _sentences(
    placements: list[_Placed],
    sentences: Mapping[str, list[Said]],
    uses: Mapping[str, _Use],
    timeline: Timeline,
) -> Iterator[_Listed]:
    """Today's in the document's order, and then those that were removed."""
    holders: dict[str, list[str]] = defaultdict(list)
    words = {said.key: said.words for own in sentences.values() for said in own}
    for placed in placements:
        for said in sentences[placed.wording]:
            holders[said.key].append(placed.wording)
    for key, life in timeline.lives.items():
        if life.gone and key not in holders:
            holders[key] = [timeline.last_in[key]]
    # Thousands of sentences came with the same landing.
    as_json = cache(partial(json.dumps, separators=(",", ":")))
    life_as_json = cache(lambda life: as_json(life.to_stored() if life else ()))
    for position, (key, own) in enumerate(holders.items()):
        used = [uses[each] for each in own if each in uses]
        fixtures = len({path for each in used for path in each.accepted})
        owners = as_json(tuple(sorted({rule for each in used for rule in each.owners})))
        stored_life = life_as_json(timeline.lives.get(key))
        yield _Listed(key, position, own[0], folded(words[key]), fixtures, owners, stored_life)
