from fixtures_app.integrations.forges.base import Permission
from fixtures_app.integrations.forges.github import GitHub


class Gitea(GitHub):
    title = "Gitea or Forgejo"
    public_api = ""
    page_size = "limit"
    # Or the list would have the pull requests too.
    open_issues = "state=open&type=issues"
    permissions = {
        "status": Permission("write:repository, of a user who may push", "statuses/0"),
        "comment": Permission("write:issue", "issues"),
        "issue": Permission("write:issue", "issues"),
    }
