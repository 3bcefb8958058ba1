import os

from django.core.management import execute_from_command_line
from django.db import OperationalError

from promptreview.errors import PromptReviewError
from promptreview.site import environment

_NEED_DATA = {"backup", "verify", "prune", "changepassword"}


def execute(arguments: list[str]) -> int:
    if _NEED_DATA & set(arguments[:1]) and not {"-h", "--help"} & set(arguments):
        _require_data()
    try:
        execute_from_command_line(["promptreview manage", *arguments])
    except OperationalError as error:
        raise PromptReviewError(f"cannot use the database: {error}") from None
    return 0


def _require_data() -> None:
    """Before the settings load, since that would create a mistyped folder and a key in it."""
    folder = environment.data_folder()
    if not os.environ.get("DATABASE_URL") and not (folder / environment.SQLITE_FILE).exists():
        raise PromptReviewError(
            f"there is no promptreview data in {folder}. Check --data, PROMPTREVIEW_DATA and "
            "DATABASE_URL"
        )
