from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("fixtures_app", "0017_tallies_become_obligations")]

    operations = [migrations.RemoveField(model_name="run", name="stored_tally")]
