from fixtures_app.acceptance import Gate
from fixtures_app.integrations.forge import CONTEXT, Forge

_STATES = {Gate.PASSED: "success", Gate.PENDING: "pending", Gate.FAILED: "failure"}


class GitHub(Forge):
    comments_route = "issues/{pull_request}/comments"
    comment_route = "issues/comments/{comment}"
    edit_method = "PATCH"
    issue_body = "body"
    issue_number = "number"
    open_issues = "state=open"

    def repository_route(self, repository: str) -> str:
        return f"repos/{repository}"

    def set_status(
        self, commit: str, gate: Gate, description: str, url: str, pipeline_id: int | None
    ) -> None:
        status = {
            "state": _STATES[gate],
            "context": CONTEXT,
            "description": description,
            "target_url": url,
        }
        self.call("POST", f"statuses/{commit}", status)

    def close_issue(self, number: int) -> None:
        self.call("PATCH", f"issues/{number}", {"state": "closed", "state_reason": "completed"})
