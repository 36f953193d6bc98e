"""What the console's own pages are built on."""

from functools import cached_property
from typing import Any, cast

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.decorators import method_decorator
from django.views.decorators.cache import never_cache
from django.views.generic import TemplateView
from django.views.generic.edit import FormMixin

from crowdplatform.accounts.models import User
from crowdplatform.projects.access import roles
from crowdplatform.projects.models import Project


@method_decorator(never_cache, "dispatch")
class ConsolePage(TemplateView):
    """A page of the admin. Who may open it is declared with its URL."""

    title = ""

    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(**{"title": self.title} | context)

    def show(self, **context: Any) -> HttpResponse:
        return self.render_to_response(self.get_context_data(**context))

    def report(self, refusal: ValidationError) -> None:
        """Show a service's reasons on the next page, where there is no form to carry them."""
        for reason in refusal.messages:
            messages.error(self.request, reason)


class ProjectPage(ConsolePage):
    #: The name of the URL whose tab is the current one.
    tab = ""
    project: Project

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        self.project = get_object_or_404(Project, pk=kwargs.pop("project_id"))
        return super().dispatch(request, *args, **kwargs)

    @cached_property
    def can(self) -> dict[str, bool]:
        """The user's permissions, for hiding what they cannot use, as in `{% if can.configure
        %}`.
        """
        role = self.request.role  # type: ignore[attr-defined]
        return {permission.name.lower(): permission in role for permission in roles.Can}

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(project=self.project, tab=self.tab, can=self.can, **context)

    def go_to(self, page: str, *args: object, query: QueryDict | None = None) -> HttpResponse:
        return redirect(reverse(f"admin:{page}", args=[self.project.pk, *args], query=query))


class FormPage(FormMixin, ConsolePage):
    """A page whose form goes to a service, and shows each refusal beside its field."""

    def save(self, form: Any) -> HttpResponse:
        raise NotImplementedError

    def post(self, request: HttpRequest, **kwargs: Any) -> HttpResponse:
        form = self.get_form()
        if form.is_valid():
            try:
                return self.save(form)
            except ValidationError as refusal:
                _add_refusal(form, refusal)
        return self.show(form=form)


class ProjectAction(ProjectPage):
    """A button: it calls a service, and goes to the page named by `tab` to say what happened."""

    http_method_names = ["post"]

    def act(self, **ids: Any) -> str:
        raise NotImplementedError

    def post(self, request: HttpRequest, **ids: Any) -> HttpResponse:
        try:
            messages.success(request, self.act(**ids))
        except ValidationError as refusal:
            self.report(refusal)
        return self.go_back()

    def go_back(self) -> HttpResponse:
        return self.go_to(self.tab)


def _add_refusal(form: BaseForm, refusal: ValidationError) -> None:
    for field, reasons in refusal.update_error_dict({}).items():
        form.add_error(field if field in form.fields else None, ValidationError(reasons))
