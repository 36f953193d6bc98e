from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("projects", "0019_round_targets"),
    ]

    operations = [
        migrations.AddField(
            model_name="payout",
            name="study",
            field=models.CharField(blank=True, default="", max_length=100),
        ),
    ]
