from collections.abc import Mapping
from urllib.parse import quote, urlencode

from fixtures_app.integrations.forges.base import Forge, Permission, Status
from fixtures_app.integrations.outbound import DeliveryError
from fixtures_app.rule.gate import Gate

_STATES = {Gate.PASSED: "success", Gate.PENDING: "pending", Gate.FAILED: "failed"}


class GitLab(Forge):
    title = "GitLab"
    public_api = "https://gitlab.com/api/v4"
    status_commit = "commit"
    status_per_pipeline = True
    comments_route = "merge_requests/{pull_request}/notes"
    comment_route = "merge_requests/{pull_request}/notes/{comment}"
    edit_method = "PUT"
    issue_body = "description"
    issue_number = "iid"
    open_issues = "state=opened"
    permissions = {
        "status": Permission("api, in a role that may merge to the branch", "statuses/0"),
        "comment": Permission("api", "issues"),
        "issue": Permission("api", "issues"),
    }

    def repository_route(self, repository: str) -> str:
        return f"projects/{quote(repository, safe='')}"

    def set_status(self, status: Status) -> int | None:
        fields = {
            "state": _STATES[status.gate],
            "name": status.name,
            "description": status.description,
            "target_url": status.url,
        }
        pipeline = {"pipeline_id": status.pipeline_id} if status.pipeline_id else {}
        try:
            posted = self.call("POST", f"statuses/{status.commit}", {**fields, **pipeline})
        except DeliveryError as error:
            if error.status == 404 and pipeline:
                # GitLab does not find a child pipeline, or a fork's, by its id.
                return self.set_status(status._replace(pipeline_id=None))
            # It also refuses the state that a status has already, which is the one that we want.
            if error.status != 400 or not self._has(status, pipeline):
                raise
            return status.pipeline_id
        chosen: int | None = posted.get("pipeline_id", status.pipeline_id)
        return chosen

    def _has(self, status: Status, pipeline: Mapping[str, int]) -> bool:
        filters = urlencode({"name": status.name, **pipeline})
        known = self._pages(f"repository/commits/{status.commit}/statuses", filters)
        return any(each["status"] == _STATES[status.gate] for each in known)

    def close_issue(self, number: int) -> None:
        self.call("PUT", f"issues/{number}", {"state_event": "close"})
