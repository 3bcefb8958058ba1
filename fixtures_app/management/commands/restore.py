from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandParser

from fixtures_app.operations.backups import restore


class Command(BaseCommand):
    help = "Load a backup into an empty database, SQLite or PostgreSQL."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *_: Any, file: Path, **__: Any) -> None:
        self.stdout.write(f"Restored {restore(file):,} rows.")
