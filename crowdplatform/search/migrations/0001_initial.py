import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("projects", "0035_pay_corrections_and_bulk_edits"),
    ]

    operations = [
        migrations.CreateModel(
            name="TextPage",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("numbering", models.PositiveIntegerField()),
                ("number", models.PositiveIntegerField()),
                ("is_too_long", models.BooleanField(default=False)),
                ("sieve", models.BinaryField()),
                ("text", models.TextField()),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="text_pages",
                        to="projects.project",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("project", "numbering", "is_too_long", "number"),
                        name="text_page_once",
                    )
                ],
            },
        ),
    ]
