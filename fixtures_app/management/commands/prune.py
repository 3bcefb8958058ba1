from datetime import timedelta
from typing import Any

from django.core.management import BaseCommand, CommandParser

from fixtures_app.models import Project
from fixtures_app.operations.migrating import require_database
from fixtures_app.operations.pruning import prune
from promptreview.wording import count


class Command(BaseCommand):
    help = "Remove old runs and the content that nothing refers to. Decisions and their bytes stay."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--days", type=int, default=90, help="keep the runs of this many days (default: 90)"
        )

    def handle(self, *_: Any, days: int, **__: Any) -> None:
        require_database()
        for project in Project.objects.order_by("slug"):
            pruned = prune(project, timedelta(days=days))
            self.stdout.write(
                f"{project.slug}: removed {count(pruned.runs, 'run')} and "
                f"{count(pruned.blobs, 'blob')}"
            )
