"""The model moves to `background`. Nothing runs during an upgrade, so no lease has to be carried over."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("results", "0007_snapshots_of_a_project")]

    operations = [migrations.DeleteModel("Lease")]
