"""The forges. To add one, subclass `Forge` in a module of its own and list it here."""

from fixtures_app.integrations.forges.base import Forge
from fixtures_app.integrations.forges.gitea import Gitea
from fixtures_app.integrations.forges.github import GitHub
from fixtures_app.integrations.forges.gitlab import GitLab

FORGES: dict[str, type[Forge]] = {"github": GitHub, "gitlab": GitLab, "gitea": Gitea}
