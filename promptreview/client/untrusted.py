"""A commit that is read as data, such as a fork's. Its own settings are never used."""

from promptreview import limits
from promptreview.client.ancestry import ancestry_of
from promptreview.client.ci import Context
from promptreview.client.git import Git
from promptreview.config import SETTINGS_FILES, Settings, settings_from
from promptreview.errors import PromptReviewError

SETTINGS_NOT_USED = "the commit changes promptreview's settings, which were not used or reviewed"


def changes_settings(git: Git, context: Context, trusted: Settings) -> bool:
    """Whether the commit's own branch edits the settings. Being out of date is no edit."""
    try:
        proposed = settings_at(git)
        if proposed == trusted:
            return False
        return proposed != settings_at(git.at(ancestry_of(git, context).start))
    except (PromptReviewError, RecursionError):
        return True


def settings_at(git: Git) -> Settings:
    files = git.committed(SETTINGS_FILES.__contains__)
    if any(entry.size > limits.MEGABYTE for entry in files.values()):
        raise PromptReviewError("the settings are too long to read")
    found = settings_from(lambda name: git.contents([files[name]])[0] if name in files else None)
    return found.settings if found else Settings()
