"""An answer from before a field was required no longer counts for r_min and r_max without it."""

from importlib import import_module

from django.db import migrations
from django.db.models import Count, F, OuterRef, Subquery, Sum
from django.db.models.functions import Coalesce

_recount_arm = import_module(f"{__package__}.0038_complete_answers")._recount_arm


def recount(apps, schema_editor):
    def rows(name):
        return apps.get_model("projects", name)._base_manager.using(schema_editor.connection.alias)

    for project in rows("Project").all():
        fields = list(rows("Field").filter(project=project))
        keys = [f.key for f in fields if f.required and not f.shown_if and f.kind != "text"]
        if len(fields) < 2 or not keys:
            continue
        peoples = (
            rows("Answer")
            .filter(project=project, batch__lte=project.last_batch, worker__left_out=False)
            .exclude(worker__kind="model")
        )
        partial = peoples.filter(batch=0).exclude(values__has_keys=keys)
        asked_since = max(f.asked_since for f in fields if f.key in keys)
        unsent = rows("Hit").filter(project=project, state__in=["open", "expired"])
        if not (partial.exists() or unsent.filter(created_at__lt=asked_since).exists()):
            continue
        counted = peoples.filter(values__has_keys=keys)
        own = counted.filter(question=OuterRef("pk")).values("question").annotate(n=Count("*"))
        questions = rows("Question").filter(project=project, number__lt=project.question_count)
        questions.filter(pk__in=partial.values("question")).update(
            counted_answers=Coalesce(Subquery(own.values("n")), 0)
        )
        undecided = questions.filter(is_open=True, settlement=None)
        short = undecided.filter(counted_answers__lt=project.r_min)
        project.shortfall = short.aggregate(n=Sum(project.r_min - F("counted_answers")))["n"] or 0
        project.revision += 1
        project.save(update_fields=["shortfall", "revision"])
        for arm in rows("Arm").filter(project=project) if project.compare else ():
            _recount_arm(project, arm, counted.filter(question__in=undecided), undecided.count())
        rows("Event").create(
            project=project,
            message="Questions whose answers lack a required field go back to the crowd.",
        )


class Migration(migrations.Migration):
    dependencies = [("projects", "0040_asks_of_pairs")]

    operations = [migrations.RunPython(recount, migrations.RunPython.noop)]
