from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("projects", "0023_earlier_withdrawals")]

    operations = [
        migrations.RemoveIndex("question", "least_answered_unsettled"),
        migrations.AddField("question", "decisions", models.JSONField(null=True)),
        migrations.AddField("question", "is_open", models.BooleanField(default=True)),
        migrations.AddField("answer", "confidences", models.JSONField(null=True)),
        migrations.RenameField("field", "created_at", "asked_since"),
    ]
