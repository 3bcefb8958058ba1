from fixtures_app.integrations.forges.base import Forge, Permission, Status
from fixtures_app.rule.gate import Gate

_STATES = {Gate.PASSED: "success", Gate.PENDING: "pending", Gate.FAILED: "failure"}


class GitHub(Forge):
    title = "GitHub"
    public_api = "https://api.github.com"
    status_commit = "head_commit"
    status_per_pipeline = False
    comments_route = "issues/{pull_request}/comments"
    comment_route = "issues/comments/{comment}"
    edit_method = "PATCH"
    issue_body = "body"
    issue_number = "number"
    open_issues = "state=open"
    permissions = {
        "status": Permission("Commit statuses: write", "statuses/0"),
        "comment": Permission("Pull requests: write", "pulls"),
        "issue": Permission("Issues: write", "issues"),
    }

    def repository_route(self, repository: str) -> str:
        return f"repos/{repository}"

    def set_status(self, status: Status) -> None:
        fields = {
            "state": _STATES[status.gate],
            "context": status.name,
            "description": status.description,
            "target_url": status.url,
        }
        self.call("POST", f"statuses/{status.commit}", fields)

    def close_issue(self, number: int) -> None:
        self.call("PATCH", f"issues/{number}", {"state": "closed", "state_reason": "completed"})
