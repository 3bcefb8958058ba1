from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from fixtures_app.models import Project, User
from fixtures_app.operations.errors import NotDoneError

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


def holds_data() -> bool:
    """Tables alone do not count: a first start or a restore that failed leaves them."""
    tables = connection.introspection.table_names()
    return any(it._meta.db_table in tables and it.objects.exists() for it in (User, Project))


def require_database(*, migrated: bool = True) -> None:
    """For commands that must not take a mistyped place for a new and empty server."""
    executor = MigrationExecutor(connection)
    name = connection.settings_dict["NAME"]
    if not holds_data():
        raise NotDoneError(
            f"there is no promptreview data in {name}. Check --data, PROMPTREVIEW_DATA and "
            "DATABASE_URL"
        )
    if migrated and executor.migration_plan(executor.loader.graph.leaf_nodes()):
        raise NotDoneError(f"{name} is from an older version. Run `promptreview manage migrate`")
