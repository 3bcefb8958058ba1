from django.core.management import call_command
from django.db import connection

_LOCK = 0x70727669  # Any number, as long as every process uses the same.


def migrate() -> None:
    """Several servers may start at the same moment; on PostgreSQL they take turns."""
    takes_turns = connection.vendor == "postgresql"
    with connection.cursor() as cursor:
        if takes_turns:
            cursor.execute("SELECT pg_advisory_lock(%s)", [_LOCK])
        call_command("migrate", verbosity=0)
        if takes_turns:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [_LOCK])
