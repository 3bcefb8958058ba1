from urllib.parse import quote

from fixtures_app.acceptance import Gate
from fixtures_app.integrations.forge import CONTEXT, Forge
from fixtures_app.integrations.outbound import DeliveryError

_STATES = {Gate.PASSED: "success", Gate.PENDING: "pending", Gate.FAILED: "failed"}


class GitLab(Forge):
    comments_route = "merge_requests/{pull_request}/notes"
    comment_route = "merge_requests/{pull_request}/notes/{comment}"
    edit_method = "PUT"
    issue_body = "description"
    issue_number = "iid"
    open_issues = "state=opened"

    def repository_route(self, repository: str) -> str:
        return f"projects/{quote(repository, safe='')}"

    def set_status(
        self, commit: str, gate: Gate, description: str, url: str, pipeline_id: int | None
    ) -> None:
        status = {
            "state": _STATES[gate],
            "name": CONTEXT,
            "description": description,
            "target_url": url,
        }
        pipeline = {"pipeline_id": pipeline_id} if pipeline_id else {}
        try:
            self.call("POST", f"statuses/{commit}", {**status, **pipeline})
        except DeliveryError as error:
            if error.status == 404 and pipeline_id:
                # GitLab does not find a child pipeline, or a fork's, by its id.
                self.set_status(commit, gate, description, url, None)
            # It also refuses the state that a status has already, which is the one that we want.
            elif error.status != 400 or f"from :{_STATES[gate]}" not in str(error):
                raise

    def close_issue(self, number: int) -> None:
        self.call("PUT", f"issues/{number}", {"state_event": "close"})
