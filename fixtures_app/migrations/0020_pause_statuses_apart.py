from collections import Counter
from typing import Any

import django.utils.timezone
from django.db import migrations, models


def number_namesakes(apps: Any, _: Any) -> None:
    """Two webhooks on one host had the same label."""
    seen: Counter[tuple[int, str, str]] = Counter()
    integrations = apps.get_model("fixtures_app", "Integration").objects
    for each in integrations.filter(kind__in=("slack", "webhook")).order_by("pk"):
        seen[key := (each.project_id, each.kind, each.label)] += 1
        if seen[key] > 1:
            integrations.filter(pk=each.pk).update(label=f"{each.label} ({seen[key]})")


class Migration(migrations.Migration):
    dependencies = [("fixtures_app", "0019_owners")]

    operations = [
        migrations.AddField(
            model_name="integration",
            name="statuses_paused_until",
            field=models.DateTimeField(default=django.utils.timezone.now),
        ),
        migrations.RunPython(number_namesakes, migrations.RunPython.noop),
    ]
