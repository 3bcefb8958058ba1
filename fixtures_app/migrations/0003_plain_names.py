from django.db import migrations, models

_FIELDS = [
    ("card", "entangled", "with_other_edits"),
    ("change", "before", "old_content"),
    ("change", "after", "new_content"),
    ("change", "epoch", "times_replaced"),
    ("change", "old_epoch", "old_times_replaced"),
    ("change", "rules", "settings"),
    ("change", "unseen", "unavailable"),
    ("decision", "epoch", "times_replaced"),
    ("delivery", "memory", "remote"),
    ("integration", "sealed", "encrypted"),
    ("landing", "epoch", "times_replaced"),
    ("landing", "settled", "approved"),
    ("reading", "recipe", "version"),
    ("run", "awaited", "skipped_ancestors"),
    ("run", "line", "series"),
    ("run", "tally", "stored_tally"),
]


class Migration(migrations.Migration):
    dependencies = [("fixtures_app", "0002_cache_table")]
    operations = [
        migrations.RemoveConstraint("group", "one_group"),
        migrations.RemoveIndex("group", "open_groups"),
        migrations.RemoveConstraint("reading", "one_reading"),
        migrations.RemoveIndex("run", "awaiting_runs"),
        migrations.RenameModel("Group", "Card"),
        *(migrations.RenameField(*names) for names in _FIELDS),
        migrations.AddConstraint(
            "card", models.UniqueConstraint(fields=("change_set", "position"), name="one_card")
        ),
        migrations.AddIndex(
            "card",
            models.Index(
                fields=["change_set", "approved_by", "undecided", "position"], name="open_cards"
            ),
        ),
        migrations.AddConstraint(
            "reading",
            models.UniqueConstraint(fields=("project", "version", "content"), name="one_reading"),
        ),
        migrations.AddIndex(
            "run",
            models.Index(
                condition=models.Q(skipped_ancestors__gt=""),
                fields=["project"],
                name="skipping_runs",
            ),
        ),
    ]
