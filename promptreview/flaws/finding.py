"""The flaws of a fixture as it stands, and those that a change brings in or mends."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from promptreview import credentials, formats
from promptreview.compare.findings import Edit
from promptreview.compare.result import Comparison
from promptreview.config import Settings
from promptreview.flaws.checks import OF_A_TEXT, OF_REQUESTS
from promptreview.flaws.evidence import Other
from promptreview.flaws.flaw import Flaw
from promptreview.flaws.sent import Passage, Sent, sent_in, sent_in_outputs
from promptreview.formats.documents import Document, Prompt
from promptreview.paths import SETTINGS_PATH

# Templates are meant to hold placeholders, and the rest is not prose.
_NO_PROMPT = re.compile(
    r"\.(?:j2|jinja2?|hbs|handlebars|mustache|liquid|te?mpl|tpl|template|ejs|erb|prompty"
    r"|html?|svg|css|[ct]sv|sql|sh|toml|ini|log|diff|patch|[jt]sx\.snap)$"
)
# One cause, such as an escaping template, can leave hundreds.
_MOST_OF_A_KIND = 10


def flaws_in(path: str, document: Document) -> list[Flaw]:
    sent = sent_in(document) if _may_be_prompt(path) else []
    return _fewer(_found(sent, _passages(sent), Other()))


def flaws_in_bytes(path: str, data: bytes, settings: Settings) -> list[Flaw]:
    """With no secret in their texts."""
    document = formats.read(data, path)
    flaws = flaws_in(path, document)
    if flaws and (secrets := credentials.find(path, data, document, settings)):
        (blanked,) = credentials.blank((document,), secrets)
        return flaws_in(path, blanked) if blanked else []
    return flaws


def flaws_of_change(path: str, result: Comparison) -> list[Flaw]:
    """Those that it brings in, and then those that it mends. The settings may call some meant."""
    if result.new is None or result.new is result.old or not _may_be_prompt(path):
        return []
    old, new = _sides(result)
    old_texts, new_texts = _passages(old), _passages(new)
    gone, come = _only_in(old_texts, new_texts), _only_in(new_texts, old_texts)
    older = Other(old, [each.text for each in gone])
    newer = Other(new, [each.text for each in come], is_older=False)
    before, now = _found(old, gone, newer), _found(new, come, older)
    in_both = {each.id for each in before} & {each.id for each in now}
    if any(each.id not in in_both for each in (*before, *now)):
        # Only now is it worth reading the texts that stayed, which may have the same flaw.
        in_both |= {each.id for each in _found([], _only_in(new_texts, come), Other())}
    brought = _fewer([each for each in now if each.id not in in_both])
    mended = _fewer([each for each in before if each.id not in in_both])
    edits = [each for each in result.edits.values() if each.severity != "info"] if brought else []
    flaws = [replace(each, edit=_cause(each, edits)) for each in brought]
    flaws += (replace(each, is_mended=True) for each in mended)
    return not_meant(path, flaws, result.rules.settings)


def not_meant(path: str, flaws: list[Flaw], settings: Settings) -> list[Flaw]:
    return [each for each in flaws if not settings.is_meant(path, each.kind, each.id)]


def _may_be_prompt(path: str) -> bool:
    return path != SETTINGS_PATH and not _NO_PROMPT.search(path)


def _sides(result: Comparison) -> tuple[list[Sent], list[Sent]]:
    read = [(each.name, each.values) for each in result.sections if each.values]
    if read and all(isinstance(it, Prompt) and not it.is_code for it in (result.old, result.new)):
        # The comparison has parsed the printed values already.
        old, new = (sent_in_outputs((name, both[at]) for name, both in read) for at in (0, 1))
        return old, new
    return sent_in(result.old), sent_in(result.new)


def _passages(sent: Sequence[Sent]) -> list[Passage]:
    """Each text once, though every turn of a conversation repeats it."""
    found: dict[tuple[str, bool], Passage] = {}
    tools = None
    for each in sent:
        for passage in each.passages + (each.tool_passages if each.tools != tools else []):
            if passage.role != "other":
                found.setdefault((passage.text, passage.is_data), passage)
        tools = each.tools
    return list(found.values())


def _only_in(passages: list[Passage], others: list[Passage]) -> list[Passage]:
    known = {each.text for each in others}
    return [each for each in passages if each.text not in known]


def _found(sent: Sequence[Sent], passages: list[Passage], other: Other) -> list[Flaw]:
    def found() -> Iterator[Flaw]:
        for passage in passages:
            for of_a_text in OF_A_TEXT if other.texts or not passage.is_data else ():
                yield from of_a_text(passage, other)
        for of_requests in OF_REQUESTS if sent else ():
            yield from of_requests(sent, other)

    first: dict[tuple[str, str], Flaw] = {}
    for flaw in found():
        first.setdefault((flaw.id, flaw.where), flaw)
    return list(first.values())


def _fewer(flaws: list[Flaw]) -> list[Flaw]:
    """The first few of each kind, each with its first few places."""
    kinds: Counter[str] = Counter()
    places: Counter[str] = Counter()
    kept = []
    for flaw in flaws:
        if places[flaw.id] < _MOST_OF_A_KIND and (
            places[flaw.id] or kinds[flaw.kind] < _MOST_OF_A_KIND
        ):
            kinds[flaw.kind] += not places[flaw.id]
            places[flaw.id] += 1
            kept.append(flaw)
    return kept


def _cause(flaw: Flaw, edits: list[Edit]) -> str:
    """The edit that has the marked text, or else the only edit that there is."""
    text = flaw.text.removesuffix("…")
    holding = [each for each in edits if text and text in each.added]
    near = [
        each
        for each in edits
        if text and text in f"{each.title} {each.before}{each.added}{each.after}"
    ]
    return next((each.key for each in holding or near or edits * (len(edits) == 1)), "")
