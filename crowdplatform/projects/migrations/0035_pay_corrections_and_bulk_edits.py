from decimal import Decimal

import django.core.validators
import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


def find_unpaid_projects(apps, schema_editor):
    """An unpaid team used to leave the price at 1, and to hide workers' earnings."""
    projects, hits, payouts = (
        apps.get_model("projects", name).objects for name in ("Project", "Hit", "Payout")
    )
    database = schema_editor.connection.alias
    priced = hits.filter(project=models.OuterRef("pk"), kind="work").exclude(price=1)
    payouts = payouts.filter(project=models.OuterRef("pk")).exclude(state="void")
    projects.using(database).filter(
        ~models.Exists(priced),
        ~models.Exists(payouts),
        price=1,
        show_earnings=False,
        has_rewards=False,
    ).update(paid=False)


class Migration(migrations.Migration):
    dependencies = [
        ("projects", "0034_records"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="project",
            name="paid",
            field=models.BooleanField(default=True),
        ),
        migrations.AlterField(
            model_name="project",
            name="price",
            field=models.DecimalField(
                decimal_places=4,
                default=Decimal("1"),
                max_digits=14,
                validators=[
                    django.core.validators.MinValueValidator(
                        Decimal("0.0001"),
                        "It must be above zero. If nobody is paid, make the project unpaid instead.",
                    )
                ],
            ),
        ),
        migrations.CreateModel(
            name="BulkEdit",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "action",
                    models.CharField(
                        choices=[
                            ("overrule", "Overrule"),
                            ("relabel", "Relabel"),
                            ("withdraw", "Withdraw"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("running", "Running"),
                            ("done", "Done"),
                            ("undoing", "Undoing"),
                            ("undone", "Undone"),
                        ],
                        db_index=True,
                        default="running",
                        max_length=10,
                    ),
                ),
                ("field", models.CharField(blank=True, max_length=40)),
                ("value", models.JSONField(null=True)),
                ("value_text", models.TextField(blank=True)),
                ("selection", models.BinaryField()),
                ("shown", models.JSONField(null=True)),
                ("numbering", models.PositiveIntegerField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("selected", models.PositiveIntegerField()),
                ("reached", models.PositiveIntegerField(default=0)),
                ("changed", models.PositiveIntegerField(default=0)),
                ("restored", models.PositiveIntegerField(default=0)),
                (
                    "actor",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="bulk_edits",
                        to="projects.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="EarlierAnswer",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("values", models.JSONField()),
                ("confidence", models.FloatField(null=True)),
                ("replaced_at", models.DateTimeField()),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="earlier_answers",
                        to="projects.project",
                    ),
                ),
                (
                    "question",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="earlier_answers",
                        to="projects.question",
                    ),
                ),
                (
                    "worker",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="earlier_answers",
                        to="projects.worker",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="BulkEditPart",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("changes", models.JSONField()),
                (
                    "edit",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="parts",
                        to="projects.bulkedit",
                    ),
                ),
            ],
        ),
        migrations.RunPython(find_unpaid_projects, migrations.RunPython.noop),
    ]
