"""What the API answers, for its OpenAPI page."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from fixtures_app.rule.gate import Outcome, Owed


class Problem(BaseModel):
    detail: str


class FieldError(BaseModel):
    field: str = Field(description="Such as fixtures[3].path.")
    message: str


class Invalid(Problem):
    errors: list[FieldError] = Field(description="The first 20.")
    server_version: str


class Missing(Problem):
    missing: list[str] = Field(description="Each under the name that the upload gave it.")


class CommentOut(BaseModel):
    user: str
    time: str
    text: str = Field(description="Markdown, as it was typed.")


class DecisionOut(BaseModel):
    action: Literal["approve", "reject"]
    user: str
    time: str
    where: str = Field(description="The pull request or branch, and the fixtures, that it was on.")
    reason: str
    override: bool = Field(description="An admin approved in place of the owners.")


class EditOut(BaseModel):
    text: str = Field(description="The edit in one line.")
    kind: str
    severity: Literal["urgent", "review", "info"]
    title: str = Field(description="Its place: a section, a tool, a field.")
    lead: str = Field(description="What introduces its list or paragraph.")
    before: str
    removed: str = Field(description="Like the other texts, cut at 2,000 characters.")
    added: str
    after: str
    fixtures: int
    in_source: bool = Field(description="Then `fixtures` counts source files.")
    paths: list[str] = Field(description="The first three of its card.")
    url: str
    state: Literal["undecided", "approved", "rejected"]
    waiting_for: list[str] = Field(description="The rules whose owners have yet to approve it.")
    decisions: list[DecisionOut] = Field(description="Those that stand.")
    earlier_decisions: list[DecisionOut] = Field(description="On another wording at this place.")
    comments: list[CommentOut]
    source: dict[str, Any] | None = Field(description="As in a group's `sources`.")


class ChangeOut(BaseModel):
    path: str
    old_path: str | None
    kind: str
    state: Literal["undecided", "approved", "rejected"]
    note: str
    candidate: bool
    withheld: bool = Field(description="Its bytes are not on the server, so nobody can approve it.")
    sha256: str | None
    url: str
    findings: list[dict[str, Any]]
    comments: list[CommentOut]


class GroupOut(BaseModel):
    severity: Literal["urgent", "review", "info"]
    heading: str
    count: int = Field(description="The fixtures that have these edits.")
    in_source: bool = Field(description="Then `count` counts source files.")
    edits: list[str] = Field(description="The first 10.")
    edit_count: int
    repeats: bool = Field(description="Some edit occurs more than once.")
    sources: list[dict[str, Any] | None] = Field(
        description="For each edit: `lines`, `more`, `unexplained` and `text`, or null if unknown."
    )
    paths: list[str] = Field(description="The first three.")


class VerdictOut(BaseModel):
    path: str
    verdict: str
    reason: str


class ObligationOut(BaseModel):
    owed: str = Field(description=f"One of: {', '.join(Owed)}.")
    outcome: str = Field(description=f"One of: {', '.join(Outcome)}.")
    count: int = Field(description="How many fixtures or parts have that outcome.")
    met: bool
    reasons: list[str] = Field(description="Why it is not met, and what to do.")
    paths: list[str] = Field(description="The first 30 whose check did not pass.")


class StatusOut(BaseModel):
    forge: str
    name: str
    gate: Literal["passed", "pending", "failed"] | None = Field(
        description="What the forge is known to show for the commit."
    )
    pipeline_id: int | None = Field(description="The GitLab pipeline that shows it.")
    queued: bool = Field(description="An update is still to be sent.")


class FailingIntegration(BaseModel):
    title: str
    cause: str


class RunSummary(BaseModel):
    id: int
    url: str
    gate: Literal["passed", "pending", "failed"]
    commit: str
    branch: str
    event: str


class RunOut(RunSummary):
    description: str
    summary: str
    reasons: list[str]
    obligations: list[ObligationOut] = Field(description="The gate passes when all are met.")
    base: str | None
    compared_with: str
    waiting: bool = Field(description="A decision or a part is still to come.")
    failed_recordings: int
    not_checked: int = Field(description="A scheduled run's cassettes, failed recordings included.")
    change_count: int
    changes: list[ChangeOut] = Field(description="The first 50: rejected, undecided, approved.")
    overview: list[list[str]] = Field(description="What the run does, as [severity, line].")
    edit_count: int
    edits: list[EditOut] = Field(
        description="Up to 500, of the first 50 cards: rejected, undecided, approved."
    )
    groups: list[GroupOut] = Field(description="The first 50 that are undecided.")
    verdicts: list[VerdictOut] = Field(description="The first 30 that did not match.")
    statuses: list[StatusOut] = Field([], description="One for each forge that gets a status.")
    failing_integrations: list[FailingIntegration] = []


class QuestionOut(BaseModel):
    id: str
    field: str = Field(description="A response field's path: which lines of code name it?")
    before: str
    removed: str
    added: str = Field(description="With no field: which lines changed so since `base`?")
    after: str


class Uploaded(RunOut):
    questions: list[QuestionOut] = Field(description="You may answer them at runs/ID/sources.")


class Runs(BaseModel):
    runs: list[RunSummary]


class CandidateOut(BaseModel):
    path: str
    old_path: str | None
    sha256: str | None = Field(description="null is an approved deletion.")
    replaces: str | None
    replaces_git_oid: str | None
    url: str


class Candidates(BaseModel):
    candidates: list[CandidateOut]
    not_checked: int = Field(description="Cassettes that the last scheduled run did not check.")


class Stored(BaseModel):
    stored: int
