from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("exchange", "0004_imports_share_leases")]

    operations = [
        migrations.AddField("footprint", "answered_fields", models.JSONField(default=list))
    ]
