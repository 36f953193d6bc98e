"""An imported answer that lacks a required field no longer counts for r_min and r_max."""

from collections import Counter

from django.db import migrations
from django.db.models import Count, F, OuterRef, Subquery, Sum
from django.db.models.functions import Coalesce


def recount(apps, schema_editor):
    def rows(name):
        return apps.get_model("projects", name)._base_manager.using(schema_editor.connection.alias)

    for project in rows("Project").all():
        fields = list(rows("Field").filter(project=project))
        keys = [f.key for f in fields if f.required and not f.shown_if and f.kind != "text"]
        if len(fields) < 2 or not keys:
            continue
        counted = (
            rows("Answer")
            .filter(project=project, batch__lte=project.last_batch, worker__left_out=False)
            .exclude(worker__kind="model")
        )
        partial = counted.exclude(batch=0).exclude(values__has_keys=keys)
        if not partial.exists():
            continue
        counted = counted.exclude(pk__in=partial)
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
            message="Imported answers lack a required field, so their questions went back to the crowd.",
        )


def _recount_arm(project, arm, counted, size):
    counts = Counter(counted.exclude(hit__kind="work").values_list("question", flat=True))
    counts.update(counted.filter(purchases__arm=arm.policy).values_list("question", flat=True))
    arm.shortfall = size * project.r_min - sum(min(n, project.r_min) for n in counts.values())
    if project.r_max is not None:
        arm.with_room = size - sum(n >= project.r_max for n in counts.values())
    arm.save(update_fields=["shortfall", "with_room"])


class Migration(migrations.Migration):
    dependencies = [("projects", "0037_warm_refits")]

    operations = [migrations.RunPython(recount, migrations.RunPython.noop)]
