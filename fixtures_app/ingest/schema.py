"""What an upload may say. The OpenAPI page is made from these."""

import base64
from collections import Counter
from typing import Annotated, Any, Final, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    ValidationInfo,
    field_validator,
    model_validator,
)
from pydantic_core import PydanticCustomError

from promptreview import limits
from promptreview.compare.rules import check_masks
from promptreview.compare.text.invisible import printable
from promptreview.config import Settings, UnknownSettingError
from promptreview.errors import PromptReviewError
from promptreview.files import check_size
from promptreview.paths import path_problem
from promptreview.reporting.sources import MOST_LINES, MOST_QUESTIONS, CodeLine, Source
from promptreview.sources.outcome import MOST_EDITS, MOST_UNPINNED

UNKNOWN_SETTING: Final = "unknown_setting"
_BIGGEST = 2**63 - 1
_MOST_LINES_IN_FILE = 2**31 - 1


def _safe_path(path: str) -> str:
    if problem := path_problem(path):
        raise ValueError(problem)
    return path


def _printable_lines(text: str) -> str:
    return "\n".join(printable(line.expandtabs(4)) for line in text.splitlines())


SafePath = Annotated[str, AfterValidator(_safe_path)]
Sha256 = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
Paragraphs = Annotated[str, Field(max_length=2 * limits.MEGABYTE)]
GitOid = Annotated[str, Field(pattern="^[0-9a-f]{40}$")]
Commit = Annotated[str, Field(pattern="^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$")]
Name = Annotated[str, Field(max_length=255, pattern=r"^[^\x00-\x1f]*$")]
Sentence = Annotated[str, Field(max_length=10_000), AfterValidator(printable)]
Text = Annotated[str, Field(max_length=limits.DESCRIPTION_CHARS), AfterValidator(_printable_lines)]
Link = Annotated[str, Field(max_length=1000, pattern=r"^(https?://[!-~]+)?$")]
Number = Annotated[int, Field(ge=1, le=_BIGGEST)]


class Strict(BaseModel):
    # A misspelt "candidate" that went unnoticed would be a green gate.
    model_config = ConfigDict(extra="forbid")


class Inline(Strict):
    text: str | None = Field(None, description="The content, if it is UTF-8.")
    base64: str | None = Field(None, description="The content, whatever it is.")

    @model_validator(mode="after")
    def _exactly_one_form(self) -> Self:
        given = [name for name, value in vars(self).items() if value not in (None, False)]
        if len(given) - ("withheld" in given) != 1:
            forms = (name for name in type(self).model_fields if name != "withheld")
            raise ValueError(f"give exactly one of {', '.join(forms)}")
        try:
            if data := self.data():
                check_size("the content", len(data))
        except PromptReviewError as error:
            raise ValueError(str(error)) from None
        return self

    def data(self) -> bytes | None:
        try:
            if self.base64 is not None:
                return base64.b64decode("".join(self.base64.split()), validate=True)
            return None if self.text is None else self.text.encode()
        except ValueError:
            raise ValueError(
                "text must be Unicode without lone surrogates, and base64 must be valid"
            ) from None


class Content(Inline):
    sha256: Sha256 | None = Field(None, description="Names content that is sent to /blobs.")
    git_oid: GitOid | None = Field(None, description="The same, by git's id.")
    withheld: list[Sentence] | None = Field(
        None, max_length=20, description="With sha256: why it is not sent. It fails the gate."
    )

    @model_validator(mode="after")
    def _withheld_content_has_a_hash(self) -> Self:
        if self.withheld and not self.sha256:
            raise ValueError("withheld content must be named by sha256")
        return self


class Candidate(Content):
    deleted: bool = Field(False, description="The work tree no longer has this file.")


class Verdict(Strict):
    verdict: Literal["matched", "differed", "error", "skipped"]
    reason: Sentence = ""


class Replay(Verdict):
    sha256: Sha256 | None = Field(
        None, description="What was tested; by default the committed content."
    )


class Fixture(Strict):
    path: SafePath
    committed: Content | None = None
    candidate: Candidate | None = None
    replay: Replay | None = None
    rerecorded: bool = Field(False, description="Recorded again just now against the live API.")
    not_checked: Sentence = Field(
        "", description="On a schedule: why it was not recorded again, though it should have been."
    )
    unplayed: list[Number] = Field(
        default_factory=list, max_length=10_000, description="Interactions that no test played."
    )

    @model_validator(mode="after")
    def _has_content(self) -> Self:
        if not self.committed and (not self.candidate or self.candidate.deleted):
            raise ValueError("give committed, or a candidate with content")
        return self


class Exit(Strict):
    line: Number
    source: Sentence = ""
    recorded: bool


class Builder(Strict):
    name: Sentence
    file: Sentence
    exits: list[Exit] = Field(max_length=1000)


class Advice(Strict):
    kind: Name
    where: Sentence
    message: Sentence


class Coverage(Strict):
    builders: list[Builder] = Field([], max_length=10_000)
    advice: list[Advice] = Field([], max_length=10_000)


class MergeBase(Strict):
    commit: Commit
    changed: dict[SafePath, GitOid | None] | None = Field(
        None,
        max_length=2 * limits.FIXTURES_IN_RUN,
        description="Each fixture that differs since, with its git id there, or null if it is new.",
    )


class InSource(Strict):
    path: SafePath
    line: Number


class EditInSource(InSource):
    name: Name = Field("", description="What the text is assigned to.")
    old: Paragraphs
    new: Paragraphs


class MovedText(Strict):
    old_path: SafePath
    path: SafePath
    name: Name = ""
    digest: Name = Field(description="Any hash of the words that moved.")


class StaleWords(InSource):
    old: Sentence
    new: Sentence = ""
    fixtures: list[SafePath] = Field(min_length=1, max_length=limits.FIXTURES_IN_RUN)


class SourceCheck(Strict):
    base: Commit = Field(description="If the run's base is another, the answer is 409 with that.")
    unshown: list[EditInSource] = Field([], max_length=MOST_EDITS)
    stale: list[StaleWords] = Field([], max_length=MOST_EDITS)
    in_fixtures: list[EditInSource] = Field(
        [], max_length=MOST_EDITS, description="The other edits. Only a file's owners get them."
    )
    moved: list[MovedText] = Field([], max_length=MOST_EDITS, description="Also only for owners.")
    problem: Sentence = Field("", description="Why the check did not run.")


class UnpinnedText(InSource):
    name: Name = ""
    size: Number


class PromptCoverage(Strict):
    total: int = Field(ge=0)
    held: int = Field(ge=0)
    unpinned: list[UnpinnedText] = Field([], max_length=MOST_UNPINNED)


class Author(Strict):
    names: list[Name] = Field(max_length=5, description="A login, an address, a name.")
    id: Name = Field("", description='At the forge, such as "github:583231".')


class Upload(Strict):
    commit: Commit = Field(description="The commit that was tested.")
    branch: Name = Field(min_length=1)
    fixtures: list[Fixture] = Field(
        max_length=limits.FIXTURES_IN_RUN, description="With `git_oids`, every committed fixture."
    )
    git_oids: dict[SafePath, GitOid] = Field(
        {},
        max_length=limits.FIXTURES_IN_RUN,
        description="By path. Short for fixtures that have only a committed `git_oid`.",
    )
    event: Literal["push", "pull_request", "merge_queue", "schedule", "local"] = "push"
    head_commit: Commit | None = Field(
        None, description="A pull request's head, if commit is a merge."
    )
    target_branch: Name = ""
    default_branch: Name = Field("", description="Used if the project has none yet.")
    pull_request: Number | None = None
    ancestors: list[Commit] | None = Field(
        None,
        max_length=10 * limits.ANCESTORS,
        description="Nearest first: a push's earlier commits, then from the merge base backwards.",
    )
    merge_base: MergeBase | None = Field(
        None, description="If that commit has no run, this tells whether an older one will do."
    )
    part: str = Field("1/1", pattern="^[1-9][0-9]{0,2}/[1-9][0-9]{0,2}$")
    pipeline_id: Number | None = None
    attempt: Number = 1
    job: Name = Field("", description="Within a pipeline, an attempt replaces only its own job's.")
    actor: Name = ""
    authors: list[Author] = Field(
        [],
        max_length=limits.AUTHORS,
        description="Of the pull request and its commits. By default the actor.",
    )
    title: Sentence = ""
    description: Text = Field("", description="The pull request's, or the commit's body. Markdown.")
    commit_url: Link = ""
    pull_request_url: Link = ""
    build_url: Link = ""
    settings: dict[str, Any] = Field({}, description="The parsed [tool.promptreview] table.")
    suite: Verdict | None = Field(None, description="A whole test run as one verdict.")
    coverage: Coverage | None = None
    source: SourceCheck | None = Field(None, description="The edits of prompt text in the source.")
    prompt_coverage: PromptCoverage | None = None
    no_replay: Sentence = Field("", description="Why fixtures that had verdicts have none now.")
    as_data: bool = Field(
        False,
        description="Nothing of the commit was run. No verdict is expected of this upload, later "
        "ones still owe theirs, and an upload that did run the commit counts instead.",
    )

    @field_validator("fixtures")
    @classmethod
    def _each_path_once(cls, fixtures: list[Fixture]) -> list[Fixture]:
        for path, times in Counter(fixture.path for fixture in fixtures).most_common(1):
            if times > 1:
                raise ValueError(f"the path {path!r} is listed {times} times")
        return fixtures

    @field_validator("git_oids")
    @classmethod
    def _beside_fixtures(cls, oids: dict[str, str], known: ValidationInfo) -> dict[str, str]:
        paths = {fixture.path for fixture in known.data.get("fixtures", ())}
        if twice := paths & oids.keys():
            raise ValueError(f"the path {min(twice)!r} is in `fixtures` too")
        if len(paths) + len(oids) > limits.FIXTURES_IN_RUN:
            raise ValueError(f"a run may have {limits.FIXTURES_IN_RUN:,} fixtures in all")
        return oids

    @field_validator("part")
    @classmethod
    def _part_within_total(cls, part: str) -> str:
        index, total = map(int, part.split("/"))
        if index > total:
            raise ValueError(f"there is no part {index} of {total}")
        return part

    @field_validator("settings")
    @classmethod
    def _known_settings(cls, table: dict[str, Any]) -> dict[str, Any]:
        try:
            settings = Settings.parse(table)
            check_masks(settings)
        except UnknownSettingError as error:
            raise PydanticCustomError(UNKNOWN_SETTING, "{error}", {"error": str(error)}) from None
        except PromptReviewError as error:
            raise ValueError(str(error)) from None
        return settings.as_json()


class Blobs(Strict):
    blobs: list[Inline] = Field(max_length=limits.CONTENTS_IN_REQUEST)


class SourceLine(Strict):
    path: SafePath = Field(description="From the repository's root.")
    number: int = Field(ge=1, le=_MOST_LINES_IN_FILE)
    removed: bool = Field(False, description="It is gone, and this is its number in the base.")


class Found(Strict):
    id: Name = Field(description="Of one of the run's questions. Leave it out if you are unsure.")
    lines: list[SourceLine] = Field(max_length=MOST_LINES, description="Empty if there are none.")
    more: int = Field(0, ge=0, le=_MOST_LINES_IN_FILE)

    def source(self) -> Source:
        return Source([CodeLine(**line.model_dump()) for line in self.lines], self.more)


class Sources(Strict):
    sources: list[Found] = Field(max_length=MOST_QUESTIONS)
