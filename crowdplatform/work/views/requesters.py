"""The labelling page as requesters use it: to preview a project, and to audit it blind."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from crowdplatform.accounts.views import user_of
from crowdplatform.projects.models import Hit, Project, Question
from crowdplatform.results.quality import guarantees
from crowdplatform.work import audits
from crowdplatform.work.page import layout
from crowdplatform.work.page.forms import AnswersForm
from crowdplatform.work.page.questionnaire import Questionnaire
from crowdplatform.work.views import hit_page


@never_cache
def preview(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_object_or_404(Project, pk=project_id)
    asked = Question.objects.of(project).filter(role__in=[Question.Role.OPEN, Question.Role.GOLD])
    questions = asked.order_by("number")[: project.hit_size]
    layouts = {f"p{q.number}": layout.for_preview(project, q) for q in questions}
    if not layouts:
        return render(request, "work/nothing_to_preview.html", {"project": project})
    form = None
    if request.method == "POST":
        form = AnswersForm(Questionnaire.of(project), list(layouts), request.POST)
    if form and not form.error:
        messages.success(request, "A worker would now get the next HIT. Nothing was saved.")
        return redirect("work:preview", project.pk)
    return hit_page.show(
        request,
        project,
        layouts,
        form,
        error=form.error if form else "",
        mode="preview",
        action=request.path,
        seconds_left=str(project.hit_seconds) if project.paid else "",
    )


@require_GET
@never_cache
def audit(request: HttpRequest, project_id: int) -> HttpResponse:
    user = user_of(request)
    project = get_object_or_404(Project, pk=project_id)
    if hit := audits.next_hit(project, user):
        return hit_page.show_hit(request, hit)
    guaranteed = project.guarantees.order_by("pk").values_list("field__key", flat=True).last()
    last = Hit.objects.filter(project=project, auditor=user).order_by("pk").last()
    was_for_guarantee = bool(guaranteed) and (last is None or audits.is_for_guarantee(last))
    context = {"project": project, "guaranteed": guaranteed, "was_for_guarantee": was_for_guarantee}
    if was_for_guarantee:
        context["is_met"] = all(each.standing.is_met for each in guarantees.statuses(project))
    return render(request, "work/audit_done.html", context)
