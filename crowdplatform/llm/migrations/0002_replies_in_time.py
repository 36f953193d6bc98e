from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("llm", "0001_initial")]

    operations = [
        migrations.AddIndex(
            model_name="reply",
            index=models.Index(fields=["model_worker", "id"], name="replies_in_time"),
        ),
    ]
