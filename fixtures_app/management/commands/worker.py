import signal
import sys
import time
from typing import Any

from django.core.management import BaseCommand

from fixtures_app.background import jobs
from fixtures_app.operations.migrating import migrate


class Command(BaseCommand):
    help = "Send statuses and notices, and read new files. Run it beside any server but `serve`."

    def handle(self, *_: Any, **__: Any) -> None:
        migrate()
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        jobs.start()
        self.stdout.write("promptreview's worker is running.")
        self.stdout.flush()
        while True:
            time.sleep(60)
