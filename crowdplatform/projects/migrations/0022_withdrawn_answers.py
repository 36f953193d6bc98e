from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("projects", "0021_three_codes"),
    ]

    operations = [
        migrations.AddField(
            model_name="consenttext",
            name="keep_withdrawn_answers",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="project",
            name="keep_withdrawn_answers",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="worker",
            name="answers_withdrawn",
            field=models.BooleanField(default=False),
        ),
    ]
