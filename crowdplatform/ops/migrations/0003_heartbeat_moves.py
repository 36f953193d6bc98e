"""The model moves to `background`. The first tick writes a new one."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("ops", "0002_metrics")]

    operations = [migrations.DeleteModel("Heartbeat")]
