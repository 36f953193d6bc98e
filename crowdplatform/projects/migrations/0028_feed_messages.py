from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("projects", "0027_sides"),
    ]

    operations = [
        migrations.AddField(
            model_name="project",
            name="settled_by_reason",
            field=models.JSONField(default=dict, editable=False),
        ),
        migrations.AddField(
            model_name="settlement",
            name="message",
            field=models.JSONField(default=dict),
        ),
    ]
