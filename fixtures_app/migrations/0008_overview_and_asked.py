from django.db import migrations, models

import fixtures_app.models.fields


class Migration(migrations.Migration):
    dependencies = [
        ("fixtures_app", "0007_cards_and_bases"),
    ]

    operations = [
        migrations.AddField(
            model_name="change",
            name="asked",
            field=models.CharField(blank=True, max_length=200),
        ),
        migrations.AddField(
            model_name="changeset",
            name="overview",
            field=fixtures_app.models.fields.JsonTextField(default=list),
        ),
    ]
