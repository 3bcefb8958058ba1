from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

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


def require_database(*, migrated: bool = True) -> None:
    """For commands that must not take a mistyped place for a new and empty server."""
    executor = MigrationExecutor(connection)
    name = connection.settings_dict["NAME"]
    if not any(app == "fixtures_app" for app, _ in executor.loader.applied_migrations):
        raise CommandError(
            f"there is no promptreview data in {name}. Check --data, PROMPTREVIEW_DATA and "
            "DATABASE_URL",
            returncode=2,
        )
    if migrated and executor.migration_plan(executor.loader.graph.leaf_nodes()):
        raise CommandError(
            f"{name} is from an older version. Run `promptreview manage migrate`", returncode=2
        )
