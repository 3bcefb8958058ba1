from typing import Any

from django.core.management import call_command
from django.db import migrations


def create_cache_table(_apps: Any, editor: Any) -> None:
    """So that `migrate` alone makes a working installation. Sign-in limits are counted there."""
    call_command("createcachetable", database=editor.connection.alias, verbosity=0)


class Migration(migrations.Migration):
    dependencies = [("fixtures_app", "0001_initial")]
    operations = [migrations.RunPython(create_cache_table, migrations.RunPython.noop)]
