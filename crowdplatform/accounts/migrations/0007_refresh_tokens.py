from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("accounts", "0006_vouched_until")]

    operations = [
        migrations.AddField("identity", "refresh_token", models.TextField(blank=True, default="")),
        migrations.AddField("identity", "renew_at", models.DateTimeField(null=True)),
    ]
