import uuid
from typing import Any

import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

from fixtures_app.models.fields import JsonTextField


def key() -> Any:
    return models.BigAutoField(
        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
    )


def link(model: str, on_delete: Any, name: str, **options: Any) -> Any:
    return models.ForeignKey(to=model, on_delete=on_delete, related_name=name, **options)


class Migration(migrations.Migration):
    dependencies = [("fixtures_app", "0012_fill_what_was_left_out")]

    operations = [
        migrations.CreateModel(
            name="Review",
            fields=[
                ("id", key()),
                ("project", link("fixtures_app.project", models.PROTECT, "reviews")),
                ("user", link(settings.AUTH_USER_MODEL, models.PROTECT, "reviews")),
                (
                    "action",
                    models.CharField(
                        max_length=10,
                        choices=[
                            ("approve", "approved"),
                            ("reject", "rejected"),
                            ("withdraw", "withdrew"),
                        ],
                    ),
                ),
                (
                    "via",
                    models.CharField(
                        max_length=10,
                        default="single",
                        choices=[
                            ("single", "on its own"),
                            ("group", "by its edits"),
                            ("baseline", "as the first baseline"),
                        ],
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("batch", models.UUIDField(default=uuid.uuid4, db_index=True)),
                ("where", models.CharField(max_length=255, blank=True)),
                ("fixtures", models.PositiveIntegerField(default=0)),
                ("edit_count", models.PositiveIntegerField(default=0)),
                ("is_project_wide", models.BooleanField(default=False)),
                ("reason", models.TextField(blank=True)),
                ("paths", JsonTextField(default=list)),
                ("edits", JsonTextField(default=list)),
                ("rejected", JsonTextField(default=list)),
                ("overrules", JsonTextField(default=list)),
            ],
            options={
                "indexes": [
                    models.Index(
                        fields=["project"],
                        name="wide_reviews",
                        condition=models.Q(is_project_wide=True),
                    )
                ]
            },
        ),
        migrations.AddField(
            "decision",
            "review",
            link("fixtures_app.review", models.PROTECT, "decisions", null=True),
        ),
        migrations.AddField("decision", "old_path", models.TextField(blank=True)),
        migrations.AddField("decision", "settings", models.CharField(max_length=64, blank=True)),
        migrations.AddField("decision", "edits", JsonTextField(default=dict)),
        migrations.AddField("decision", "others", JsonTextField(default=list)),
        migrations.AddField(
            "change",
            "path_hash",
            models.CharField(max_length=64, db_index=True, default=""),
            preserve_default=False,
        ),
        migrations.AddField("change", "spent", JsonTextField(default=list)),
        migrations.AddField("change", "edit_ids", JsonTextField(default=list)),
        migrations.AddField("changeset", "edit_count", models.PositiveIntegerField(default=0)),
        migrations.AddField("changeset", "undecided_edits", models.PositiveIntegerField(default=0)),
        migrations.AddField("changeset", "rejected_edits", models.PositiveIntegerField(default=0)),
        migrations.AddField("landing", "edits", JsonTextField(default=list)),
        migrations.AddIndex(
            "landing",
            models.Index(
                fields=["run"], name="landed_renames", condition=models.Q(renamed_to__gt="")
            ),
        ),
        migrations.AddField("run", "description", models.TextField(blank=True)),
        migrations.AlterField(
            "comment", "subject", models.CharField(max_length=64, db_index=True, blank=True)
        ),
        migrations.AddField(
            "comment", "run", link("fixtures_app.run", models.SET_NULL, "comments", null=True)
        ),
        migrations.AddField("comment", "anchor", models.CharField(max_length=100, blank=True)),
        migrations.AddField(
            "comment",
            "unseen_by",
            models.ManyToManyField(to=settings.AUTH_USER_MODEL, related_name="mentions"),
        ),
        migrations.CreateModel(
            name="CommentedEdit",
            fields=[
                ("id", key()),
                ("comment", link("fixtures_app.comment", models.CASCADE, "edits")),
                ("key", models.CharField(max_length=32)),
                ("spot", models.CharField(max_length=20, blank=True)),
            ],
        ),
        migrations.AlterField(
            "delivery",
            "topic",
            models.CharField(
                max_length=10,
                choices=[
                    ("status", "commit status"),
                    ("comment", "summary comment"),
                    ("issue", "drift issue"),
                    ("notice", "notice"),
                    ("message", "reviewer's comment"),
                ],
            ),
        ),
    ]
