from typing import Any

from django.conf import settings
from django.contrib import admin
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest
from django.shortcuts import redirect
from django.urls import include, path, reverse


class ConsoleSite(admin.AdminSite):
    """Django's admin, opening on the projects and sharing the site's account pages."""

    site_header = site_title = "Crowdplatform"

    def has_permission(self, request: HttpRequest) -> bool:
        return request.user.is_authenticated and request.user.is_requester

    def get_urls(self) -> list[Any]:
        return [path("", include("crowdplatform.console.urls")), *super().get_urls()]

    def index(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        return redirect("admin:projects_project_changelist")

    app_index = index

    def login(self, request: HttpRequest, extra_context: Any = None) -> Any:
        """Everyone signs in on the site's one page, which is rate-limited."""
        if request.user.is_authenticated and not self.has_permission(request):
            raise PermissionDenied("These pages are for requesters.")
        destination = request.GET.get("next", reverse("admin:index"))
        return redirect_to_login(destination, settings.LOGIN_URL)

    def password_change(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return redirect("accounts:account")

    password_change_done = password_change

    def autocomplete_view(self, request: HttpRequest) -> Any:
        raise Http404("No form here uses it.")
