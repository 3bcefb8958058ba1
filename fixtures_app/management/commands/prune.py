from datetime import timedelta
from typing import Any

from django.core.management import BaseCommand, CommandParser

from fixtures_app.models import Project
from fixtures_app.operations.errors import NotDoneError
from fixtures_app.operations.migrating import require_database
from fixtures_app.operations.pruning import prune
from promptreview.wording import count

# Far more would reach back before the year 1, which no date can hold.
_MOST_DAYS = 100_000


class Command(BaseCommand):
    help = "Remove old runs and the content that nothing refers to. Decisions and their bytes stay."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--days", type=int, default=90, help="keep the runs of this many days (default: 90)"
        )

    def handle(self, *_: Any, days: int, **__: Any) -> None:
        if days < 0:
            raise NotDoneError(f"--days must be 0 or more, not {days}")
        require_database()
        for project in Project.objects.order_by("slug"):
            pruned = prune(project, timedelta(days=min(days, _MOST_DAYS)))
            self.stdout.write(
                f"{project.slug}: removed {count(pruned.runs, 'run')} and "
                f"{count(pruned.blobs, 'blob')}"
            )
