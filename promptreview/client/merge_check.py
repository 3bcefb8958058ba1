"""Whether a job may pass while its run is pending.

GitHub blocks a merge until a required status arrives. GitLab cannot require one by name, so there
only a pending status that is already in the pipeline keeps a green job from allowing the merge.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class MergeCheck:
    environment: Mapping[str, str]
    pipeline_id: int | None

    def is_on_its_way(self, run: dict[str, Any]) -> bool:
        return bool(self.problem(run)) and any(each["queued"] for each in _on_gitlab(run))

    def problem(self, run: dict[str, Any]) -> str:
        """Why nothing would hold the merge back, or "" if something does."""
        if run["gate"] != "pending" or run["event"] == "schedule" or not self._applies_to(run):
            return ""
        if run["event"] == "local":
            return "this job did not check out its pipeline's commit, so no status is posted"
        statuses = _on_gitlab(run)
        if not statuses:
            return "the project has no GitLab integration; add one under Settings, Integrations"
        shown = [each for each in statuses if each["gate"] == "pending"]
        if any(self.pipeline_id in (None, each["pipeline_id"]) for each in shown):
            return ""
        if any(each["queued"] or not each["gate"] for each in statuses):
            causes = [f"{each['title']}: {each['cause']}" for each in run["failing_integrations"]]
            cause = "; ".join(causes) or "it is still queued; is the server's worker running?"
            return f"the pending status has not reached GitLab ({cause})"
        return (
            "GitLab has this commit's status, but not as pending in this pipeline. Upload from the "
            "merge request's newest pipeline, and not from a child pipeline"
        )

    def _applies_to(self, run: dict[str, Any]) -> bool:
        get = self.environment.get
        if get("GITHUB_ACTIONS") == "true":
            return False
        if get("GITLAB_CI") == "true":
            # That event is a pull request on GitHub, which GitLab only builds.
            return get("CI_PIPELINE_SOURCE") != "external_pull_request_event"
        return bool(_on_gitlab(run))


def _on_gitlab(run: dict[str, Any]) -> list[dict[str, Any]]:
    return [each for each in run["statuses"] if each["forge"] == "gitlab"]
