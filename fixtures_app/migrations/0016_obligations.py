from django.db import migrations, models

import fixtures_app.models.fields


class Migration(migrations.Migration):
    dependencies = [
        ("fixtures_app", "0015_cards_hold_no_decision"),
    ]

    operations = [
        migrations.AddField(
            model_name="blob",
            name="is_recording",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="run",
            name="drift_carried",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="run",
            name="drift_ended",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="run",
            name="exits",
            field=fixtures_app.models.fields.JsonTextField(default=list),
        ),
        migrations.AddField(
            model_name="run",
            name="merge_base",
            field=fixtures_app.models.fields.JsonTextField(default=dict),
        ),
        migrations.AddField(
            model_name="run",
            name="no_replay",
            field=models.CharField(blank=True, max_length=300),
        ),
        migrations.AddField(
            model_name="run",
            name="stored_obligations",
            field=fixtures_app.models.fields.JsonTextField(default=list),
        ),
        migrations.AlterField(
            model_name="review",
            name="via",
            field=models.CharField(
                choices=[
                    ("single", "on its own"),
                    ("group", "by its edits"),
                    ("baseline", "as the first baseline"),
                    ("untested", "as not tested"),
                ],
                default="single",
                max_length=10,
            ),
        ),
        migrations.AddIndex(
            model_name="blob",
            index=models.Index(
                condition=models.Q(("is_recording", True)),
                fields=["project", "sha256"],
                name="recordings",
            ),
        ),
    ]
