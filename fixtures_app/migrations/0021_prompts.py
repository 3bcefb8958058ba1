import django.db.models.deletion
from django.db import migrations, models

import fixtures_app.models.fields


class Migration(migrations.Migration):
    dependencies = [
        ("fixtures_app", "0020_pause_statuses_apart"),
    ]

    operations = [
        migrations.AddField(
            model_name="reading",
            name="instructions",
            field=fixtures_app.models.fields.JsonTextField(default=dict),
        ),
        migrations.CreateModel(
            name="PromptIndex",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=64)),
                ("pages", models.PositiveIntegerField()),
                ("unavailable", models.PositiveIntegerField()),
                (
                    "project",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="fixtures_app.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Placement",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.PositiveIntegerField()),
                ("page", models.PositiveIntegerField()),
                ("wording", models.CharField(max_length=64)),
                ("section", models.CharField(max_length=64)),
                ("folded", models.TextField()),
                ("section_fixtures", models.PositiveIntegerField()),
                ("section_wordings", models.PositiveIntegerField()),
                ("rank", models.PositiveIntegerField()),
                ("accepted", models.PositiveIntegerField()),
                ("landed", models.PositiveIntegerField()),
                ("path", models.TextField()),
                (
                    "index",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="placements",
                        to="fixtures_app.promptindex",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["index", "rank", "page"], name="placements_by_rank"),
                    models.Index(fields=["index", "section", "rank"], name="placements_of_section"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Sentence",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=64)),
                ("position", models.PositiveIntegerField()),
                ("wording", models.CharField(max_length=64)),
                ("folded", models.TextField()),
                ("fixtures", models.PositiveIntegerField()),
                ("owners", fixtures_app.models.fields.JsonTextField(default=list)),
                ("life", fixtures_app.models.fields.JsonTextField(default=list)),
                (
                    "index",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sentences",
                        to="fixtures_app.promptindex",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["index", "position"], name="sentences_in_order")],
                "constraints": [
                    models.UniqueConstraint(fields=("index", "key"), name="one_sentence")
                ],
            },
        ),
        migrations.CreateModel(
            name="Wording",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=64)),
                ("is_tool", models.BooleanField()),
                ("section", fixtures_app.models.fields.JsonTextField()),
                ("text", fixtures_app.models.fields.JsonTextField()),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="wordings",
                        to="fixtures_app.project",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("project", "key"), name="one_wording")
                ],
            },
        ),
    ]
