"""The answers of workers who had already withdrawn their consent leave the results."""

from django.db import migrations
from django.db.models import F


def withdraw(apps, schema_editor):
    projects, questions, workers = (
        apps.get_model("projects", name).objects.using(schema_editor.connection.alias)
        for name in ("Project", "Question", "Worker")
    )
    for worker in workers.filter(consent_version__gt=0, consented=False, answer_count__gt=0):
        project = projects.get(pk=worker.project_id)
        theirs = worker.answers.filter(batch__lte=project.last_batch).values("question")
        answered = questions.filter(pk__in=theirs)
        answered.update(answer_count=F("answer_count") - 1)
        if not worker.left_out:
            answered.update(counted_answers=F("counted_answers") - 1)
            undecided = answered.filter(role="open", settlement=None)
            project.shortfall += undecided.filter(counted_answers__lt=project.r_min).count()
        project.revision += 1
        project.save(update_fields=["shortfall", "revision"])
        worker.answers_withdrawn = worker.left_out = True
        worker.save(update_fields=["answers_withdrawn", "left_out"])


class Migration(migrations.Migration):
    dependencies = [("projects", "0022_withdrawn_answers")]

    operations = [migrations.RunPython(withdraw, migrations.RunPython.noop)]
