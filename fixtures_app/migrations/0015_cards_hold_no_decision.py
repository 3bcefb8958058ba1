from typing import Any

from django.db import migrations, models

from fixtures_app.models.fields import JsonTextField


def key() -> Any:
    return models.BigAutoField(
        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
    )


def part_of(model: str, name: str, **options: Any) -> Any:
    return models.ForeignKey(
        to=f"fixtures_app.{model}", on_delete=models.CASCADE, related_name=name, **options
    )


def counts(*names: str) -> list[tuple[str, Any]]:
    return [(name, models.PositiveIntegerField(default=0)) for name in names]


class Migration(migrations.Migration):
    dependencies = [("fixtures_app", "0014_decisions_become_reviews")]

    operations = [
        *(
            migrations.RemoveField("decision", name)
            for name in ("action", "reason", "via", "batch", "user")
        ),
        migrations.AlterField(
            "decision",
            "review",
            models.ForeignKey(
                to="fixtures_app.review", on_delete=models.PROTECT, related_name="decisions"
            ),
        ),
        # Cards are made again from the changes, and source lines go with their cards.
        migrations.DeleteModel("SourceLines"),
        migrations.DeleteModel("Card"),
        migrations.CreateModel(
            name="Card",
            fields=[
                ("id", key()),
                ("change_set", part_of("changeset", "cards", db_index=False)),
                ("position", models.PositiveIntegerField()),
                ("heading", models.TextField(blank=True)),
                ("severity", models.CharField(max_length=10)),
                ("size", models.PositiveIntegerField()),
                *counts("edit_count", "with_other_edits", "reverts"),
                *counts("undecided", "rejected", "final", "undecided_edits", "rejected_edits"),
                ("must_be_opened", models.BooleanField(default=False)),
                ("has_answers", models.BooleanField(default=False)),
                ("examples", JsonTextField(default=list)),
                ("edits", JsonTextField(default=list)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=["change_set", "position"], name="one_card")
                ],
                "indexes": [
                    models.Index(fields=["change_set", "undecided", "position"], name="open_cards")
                ],
            },
        ),
        migrations.CreateModel(
            name="CardRow",
            fields=[
                ("id", key()),
                ("card", part_of("card", "rows", db_index=False)),
                ("change", part_of("change", "card_rows")),
                ("edit", models.IntegerField()),
                ("key", models.CharField(max_length=32)),
                ("spot", models.CharField(max_length=20)),
                ("state", models.CharField(max_length=10)),
                ("reviews", models.TextField()),
                ("earlier_reviews", models.TextField()),
            ],
            options={
                "indexes": [
                    models.Index(fields=["card", "state", "edit", "change"], name="rows_of_card")
                ]
            },
        ),
        migrations.CreateModel(
            name="SourceLines",
            fields=[
                ("id", key()),
                ("run", part_of("run", "source_lines", db_index=False)),
                ("card", part_of("card", "source_lines")),
                ("edit", models.PositiveIntegerField()),
                ("lines", JsonTextField(default=list)),
                *counts("more"),
                ("card_comes_first", models.BooleanField(default=False)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=["run", "card", "edit"], name="one_source")
                ]
            },
        ),
    ]
