import ctypes
import gc
import platform
import signal
import sys
import threading
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandParser
from django.core.wsgi import get_wsgi_application
from waitress.server import create_server

from fixtures_app.background import jobs
from fixtures_app.models import User
from fixtures_app.operations.errors import NotDoneError
from fixtures_app.operations.migrating import migrate
from fixtures_app.operations.pools import Pools
from fixtures_app.people.invitations import invite
from promptreview import limits
from promptreview.site.environment import variable

# Python lets a busy thread run for 5 ms at a time. A page gives way after each of its queries.
_SWITCH_SECONDS = 0.0005
_M_ARENA_MAX = -8


class Command(BaseCommand):
    help = "Migrate the database, then serve the dashboard and do the worker's job too."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--demo", action="store_true", help="load the example project")
        parser.add_argument("--repo", type=Path, help="load this repository's last commits")

    def handle(
        self, *_: Any, host: str, port: int, demo: bool, repo: Path | None, **__: Any
    ) -> None:
        if repo:
            from fixtures_app.demo.commits import load_commits, read_history

            # First, so that nobody waits for a database only to hear that there is nothing to show.
            history = read_history(repo)
        if platform.libc_ver()[0] == "glibc":
            # One heap for all threads. Or each would keep the most memory that it ever needed.
            ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
        migrate()
        server = self._listen(host, port)
        address = (
            f"http://{'127.0.0.1' if host in ('0.0.0.0', '::') else host}:{server.effective_port}"
        )
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        server.task_dispatcher = Pools()
        sys.setswitchinterval(_SWITCH_SECONDS)
        gc.collect()
        gc.freeze()  # What is loaded by now stays, so the collector need not look at it again.
        if repo:
            load_commits(history, self._say)
        jobs.start()
        # In a thread, because the demo is loaded through this very server.
        threading.Thread(target=self._welcome, args=(address, demo), daemon=True).start()
        server.run()

    def _listen(self, host: str, port: int) -> Any:
        try:
            return create_server(
                get_wsgi_application(),
                host="127.0.0.1" if host == "localhost" else host,
                port=port,
                threads=0,
                channel_timeout=600,
                connection_limit=500,
                # Between the two limits Django answers, with a message that names the cause.
                max_request_body_size=2 * limits.REQUEST_BYTES,
                clear_untrusted_proxy_headers=not settings.BEHIND_TLS_PROXY,
                ident="promptreview",
            )
        except (OSError, ValueError) as error:
            raise NotDoneError(
                f"cannot listen on {host}:{port} ({error}); try another --port"
            ) from None

    def _welcome(self, address: str, demo: bool) -> None:
        if demo:
            from fixtures_app.demo.loading import load

            self._say("Loading the example project…")
            load(address)
        if "postgres" in str(settings.DATABASES["default"]["ENGINE"]) and not variable(
            "SECRET_KEY"
        ):
            self._say("Warning: set PROMPTREVIEW_SECRET_KEY, or each machine makes up its own.")
        welcome = f"promptreview is serving at {address}/ with its data in {settings.DATA_FOLDER}"
        if not User.objects.filter(is_superuser=True).exists():
            link = (settings.PUBLIC_URL or address) + invite(None)
            welcome += f"\nOpen this one-time link to create the admin:\n{link}"
        self._say(welcome)

    def _say(self, line: str) -> None:
        self.stdout.write(line)
        self.stdout.flush()
