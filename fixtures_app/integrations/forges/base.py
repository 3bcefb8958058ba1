"""What every forge does: commit statuses, comments and issues."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from typing import Any, ClassVar, Literal, NamedTuple

from fixtures_app.integrations import outbound
from fixtures_app.integrations.encryption import Credentials
from fixtures_app.integrations.outbound import DeliveryError, Reply
from fixtures_app.rule.gate import Gate

_PAGE = 100
_MOST_PAGES = 30


class Status(NamedTuple):
    name: str
    commit: str
    gate: Gate
    description: str
    url: str
    pipeline_id: int | None


class Permission(NamedTuple):
    name: str
    # Posting nothing there creates nothing, and shows whether the token would be let in.
    trial_route: str


class Forge(ABC):
    title: ClassVar[str]
    # Empty if there is no usual one.
    public_api: ClassVar[str]
    # What a token needs, by the topic of a delivery.
    permissions: ClassVar[Mapping[str, Permission]]
    page_size: ClassVar[str] = "per_page"
    # The field of a run that holds the commit on which this forge looks for a status.
    status_commit: ClassVar[Literal["commit", "head_commit"]]
    # Whether a status belongs to one pipeline, so that each new pipeline needs it again.
    status_per_pipeline: ClassVar[bool]
    # Where a pull request's comments are listed, and where one of them is edited.
    comments_route: ClassVar[str]
    comment_route: ClassVar[str]
    edit_method: ClassVar[str]
    issue_body: ClassVar[str]
    issue_number: ClassVar[str]
    open_issues: ClassVar[str]

    def __init__(
        self, credentials: Credentials, repository: str, before_request: Callable[[], None]
    ) -> None:
        self._root = f"{credentials.url}/{self.repository_route(repository)}"
        self._headers = {
            "Authorization": f"Bearer {credentials.secret}",
            "Accept": "application/json",
        }
        self._before_request = before_request

    @abstractmethod
    def repository_route(self, repository: str) -> str: ...

    @abstractmethod
    def set_status(self, status: Status) -> int | None:
        """Returns the pipeline that has the status now, if that is known."""

    @abstractmethod
    def close_issue(self, number: int) -> None: ...

    def find_comment(self, pull_request: str, marker: str) -> int | None:
        comments = self._pages(self.comments_route.format(pull_request=pull_request))
        return next(
            (each["id"] for each in comments if (each.get("body") or "").startswith(marker)), None
        )

    def add_comment(self, pull_request: str, body: str) -> int:
        route = self.comments_route.format(pull_request=pull_request)
        return int(self.call("POST", route, {"body": body})["id"])

    def edit_comment(self, pull_request: str, comment: int, body: str) -> None:
        route = self.comment_route.format(pull_request=pull_request, comment=comment)
        self.call(self.edit_method, route, {"body": body})

    def find_issue(self, marker: str) -> int | None:
        issues = self._pages("issues", self.open_issues)
        found = (each for each in issues if (each.get(self.issue_body) or "").startswith(marker))
        return next((each[self.issue_number] for each in found), None)

    def add_issue(self, title: str, body: str) -> int:
        return int(
            self.call("POST", "issues", {"title": title, self.issue_body: body})[self.issue_number]
        )

    def edit_issue(self, number: int, title: str, body: str) -> None:
        self.call(self.edit_method, f"issues/{number}", {"title": title, self.issue_body: body})

    def missing_permissions(self) -> dict[str, str]:
        """By topic. Raises if the token cannot even see the repository."""
        found = outbound.send("GET", self._root, self._headers).json()
        if not (isinstance(found, dict) and "id" in found):
            raise DeliveryError("the answer names no repository; is this the API's address?")
        routes = {each.trial_route for each in self.permissions.values()}
        refused = set(filter(self._is_refused, sorted(routes)))
        return {
            topic: each.name
            for topic, each in self.permissions.items()
            if each.trial_route in refused
        }

    def _is_refused(self, route: str) -> bool:
        try:
            self.call("POST", route, {})
        except DeliveryError as error:
            return error.is_forbidden
        return False

    def call(self, method: str, route: str, payload: dict[str, Any] | None = None) -> Any:
        return self._send(method, route, payload).json()

    def _send(self, method: str, route: str, payload: dict[str, Any] | None = None) -> Reply:
        self._before_request()
        body = None if payload is None else json.dumps(payload).encode()
        return outbound.send(method, f"{self._root}/{route}", self._headers, body)

    def _pages(self, route: str, filters: str = "") -> Iterator[dict[str, Any]]:
        for page in range(1, _MOST_PAGES + 1):
            query = f"{filters}{'&' * bool(filters)}{self.page_size}={_PAGE}&page={page}"
            reply = self._send("GET", f"{route}?{query}")
            yield from reply.json()
            # A server may give fewer than were asked for, or all of them at once.
            if 'rel="next"' not in reply.headers.get("link", ""):
                return
