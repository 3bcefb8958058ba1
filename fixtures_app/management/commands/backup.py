from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandParser

from fixtures_app.operations.backups import back_up


class Command(BaseCommand):
    help = "Write the whole database to one file. The server may keep running."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *_: Any, file: Path, **__: Any) -> None:
        rows, kept_in = back_up(file)
        if kept_in:
            self.stdout.write(
                f"The backup that was there may be of another database, so it is kept in {kept_in}."
            )
        self.stdout.write(
            f"Wrote {rows:,} rows to {file}. The secret key is not in it; keep that too."
        )
