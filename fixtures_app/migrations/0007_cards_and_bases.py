from typing import Any

from django.db import migrations, models


def mark_runs_without_base(apps: Any, _editor: Any) -> None:
    runs = apps.get_model("fixtures_app", "Run").objects
    runs.filter(landed=False, base=None).update(lacks_base=True)


class Migration(migrations.Migration):
    dependencies = [
        ("fixtures_app", "0006_status_names_jobs_and_makers"),
    ]

    operations = [
        migrations.AddField(
            model_name="card",
            name="final",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="card",
            name="must_be_opened",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="card",
            name="reverts",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="project",
            name="long_lived_branches",
            field=models.CharField(
                blank=True,
                default="develop release/*",
                help_text="Names with spaces between them; * stands for anything. A push to one of these is compared with the push before it, as on the default branch.",
                max_length=500,
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="lacks_base",
            field=models.BooleanField(default=False),
        ),
        migrations.RunPython(mark_runs_without_base, migrations.RunPython.noop),
    ]
