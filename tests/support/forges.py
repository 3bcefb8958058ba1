"""Stand-ins for GitHub and GitLab that refuse what the real ones refuse."""

import itertools
import re

from tests.support.standin import StandIn

TOKEN = "forge-token-7c1d"


class Forge(StandIn):
    def __init__(self):
        super().__init__()
        self.statuses, self.comments, self.issues = [], {}, {}
        self.ids = itertools.count(1)
        # Answers to give first; "lose" does the work and drops the connection.
        self.trouble = []
        self.token = TOKEN
        # Parts of the routes for which the token has no permission.
        self.forbidden = ()

    def answer(self, request):
        trouble = self.trouble.pop(0) if self.trouble else None
        if trouble and trouble != "lose":
            return trouble
        if request.headers["Authorization"] != f"Bearer {self.token}":
            return 401, {"message": "Bad credentials"}
        if request.path == self.prefix.rstrip("/"):
            return 200, {"id": 1}
        if any(part in request.path for part in self.forbidden):
            return 403, {"message": "Resource not accessible by personal access token"}
        if request.json == {}:
            return 422, {"message": "Validation Failed"}
        for (method, pattern), handler in self.routes().items():
            if method == request.method and (
                found := re.fullmatch(self.prefix + pattern, request.path)
            ):
                answer = handler(request, *found.groups())
                return None if trouble else answer
        return 404, {"message": "Not Found"}

    def page(self, request, items):
        size = min(int(request.query.get("per_page", self.page_size)), 100)
        start = (int(request.query.get("page", 1)) - 1) * size
        items = list(items)
        link = {"Link": f'<{request.path}>; rel="next"'}
        return 200, items[start : start + size], link if start + size < len(items) else {}

    def save(self, table, request, key=None, **facts):
        if key is not None and int(key) not in table:
            return 404, {"message": "Not Found"}
        for field, limit in self.limits.items():
            if len(request.json.get(field, "")) > limit:
                return 422, {"message": f"{field} is too long"}
        number = int(key or next(self.ids))
        table[number] = (
            table.get(number, facts | {"id": number, self.number: number}) | request.json
        )
        return 200 if key else 201, table[number]

    def list_comments(self, request, number):
        return self.page(request, (each for each in self.comments.values() if each["on"] == number))

    def list_issues(self, request):
        return self.page(request, self.open_issues)

    @property
    def states(self):
        return [status["state"] for status in self.statuses]


class GitHub(Forge):
    kind, api, prefix = "github", "/api/v3", "/api/v3/repos/team/shop/"
    page_size, number, limits = 30, "number", {"body": 65_536, "title": 256}
    failure = "failure"

    @property
    def open_issues(self):
        return [each for each in self.issues.values() if each.get("state") != "closed"]

    def routes(self):
        return {
            ("POST", r"statuses/(\w+)"): self.status,
            ("GET", r"issues/(\d+)/comments"): self.list_comments,
            ("POST", r"issues/(\d+)/comments"): lambda request, on: self.save(
                self.comments, request, on=on
            ),
            ("PATCH", r"issues/comments/(\d+)"): lambda request, key: self.save(
                self.comments, request, key
            ),
            ("GET", "issues"): self.list_issues,
            ("POST", "issues"): lambda request: self.save(self.issues, request),
            ("PATCH", r"issues/(\d+)"): lambda request, key: self.save(self.issues, request, key),
        }

    def status(self, request, commit):
        status = request.json | {"commit": commit}
        same = [
            each
            for each in self.statuses
            if (each["commit"], each["context"]) == (commit, status["context"])
        ]
        if (
            status["state"] not in ("error", "failure", "pending", "success")
            or len(status["description"]) > 140
            or len(same) >= 1000
        ):
            return 422, {"message": "Validation Failed"}
        self.statuses.append(status)
        return 201, status


class GitLab(Forge):
    kind, api, prefix = "gitlab", "/api/v4", "/api/v4/projects/team%2Fshop/"
    page_size, number, limits = (
        20,
        "iid",
        {"body": 1_000_000, "description": 1_048_576, "title": 255},
    )
    failure = "failed"
    pipelines = (None, 77, 79)

    @property
    def open_issues(self):
        return [each for each in self.issues.values() if each.get("state_event") != "close"]

    def routes(self):
        return {
            ("POST", r"statuses/(\w+)"): self.status,
            ("GET", r"repository/commits/(\w+)/statuses"): self.latest_statuses,
            ("GET", r"merge_requests/(\d+)/notes"): self.list_comments,
            ("POST", r"merge_requests/(\d+)/notes"): lambda request, on: self.save(
                self.comments, request, on=on
            ),
            ("PUT", r"merge_requests/\d+/notes/(\d+)"): lambda request, key: self.save(
                self.comments, request, key
            ),
            ("GET", "issues"): self.list_issues,
            ("POST", "issues"): lambda request: self.save(self.issues, request),
            ("PUT", r"issues/(\d+)"): lambda request, key: self.save(self.issues, request, key),
        }

    def latest_statuses(self, request, commit):
        pipeline = int(request.query.get("pipeline_id", 0)) or None
        states = self.states_of(commit, request.query["name"], pipeline)
        return self.page(request, ({"status": state} for state in states[-1:]))

    def states_of(self, commit, name, pipeline):
        return [
            each["state"]
            for each in self.statuses
            if (each["commit"], each["name"], each.get("pipeline_id")) == (commit, name, pipeline)
        ]

    def status(self, request, commit):
        status = request.json | {"commit": commit}
        if status.get("pipeline_id") not in self.pipelines:
            return 404, {"message": "404 Pipeline for pipeline_id, sha and ref Not Found"}
        if (
            status["state"] not in ("pending", "running", "success", "failed", "canceled")
            or len(status["description"]) > 255
        ):
            return 400, {"message": "invalid state"}
        earlier = self.states_of(commit, status["name"], status.get("pipeline_id"))
        if earlier[-1:] == [status["state"]] == ["pending"]:
            return 400, {
                "message": (
                    "Cannot transition status via :enqueue from :pending (Reason(s): Status "
                    'cannot transition via "enqueue")'
                )
            }
        self.statuses.append(status)
        return 201, status
