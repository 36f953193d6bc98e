"""What the console's own pages are built on."""

from collections.abc import Callable
from typing import Any, cast

from django.contrib import admin, messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.views.generic import TemplateView

from crowdplatform.accounts.models import User
from crowdplatform.projects.models import Project


class ConsolePage(TemplateView):
    """A page for requesters only."""

    title = ""

    @classmethod
    def as_view(cls, **options: Any) -> Callable[..., HttpResponse]:
        return admin.site.admin_view(super().as_view(**options))  # type: ignore[type-var,return-value]

    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        shared = admin.site.each_context(self.request) | {"title": self.title}
        return super().get_context_data(**shared | context)

    def show(self, **context: Any) -> HttpResponse:
        return self.render_to_response(self.get_context_data(**context))

    def report(self, refusal: ValidationError) -> None:
        """Show a service's reasons on the next page, where there is no form to carry them."""
        for reason in refusal.messages:
            messages.error(self.request, reason)


class ProjectPage(ConsolePage):
    """A page of one project, which does not exist for anyone who does not manage it."""

    #: The name of the URL whose tab is the current one.
    tab = ""
    project: Project

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        projects = Project.objects.managed_by(self.user)
        self.project = get_object_or_404(projects, pk=kwargs.pop("project_id"))
        return super().dispatch(request, *args, **kwargs)

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(project=self.project, tab=self.tab, **context)

    def go_to(self, page: str, *args: object) -> HttpResponse:
        return redirect(f"admin:{page}", self.project.pk, *args)
