from django.db import migrations, models
from django.db.models import Q


class Migration(migrations.Migration):
    dependencies = [("projects", "0025_split_decisions")]

    operations = [
        migrations.RemoveField("question", "last_reviewed"),
        migrations.RemoveConstraint("question", "known_fits_role"),
        migrations.AddConstraint(
            "question",
            models.CheckConstraint(
                condition=Q(role="gold", known__isnull=False)
                | Q(role="overruled", known__isnull=False, is_open=False)
                | Q(role="open", is_open=True)
                | Q(role="withdrawn", is_open=False),
                name="facts_fit_role",
            ),
        ),
        migrations.AddIndex(
            "question",
            models.Index(
                fields=["project", "counted_answers", "number"],
                condition=Q(is_open=True, settlement=None),
                name="least_answered_unsettled",
            ),
        ),
    ]
