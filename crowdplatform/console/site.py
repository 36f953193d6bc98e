from typing import Any

from django.conf import settings
from django.contrib import admin
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import include, path, reverse


class ConsoleSite(admin.AdminSite):
    site_header = site_title = "Crowdplatform"
    enable_nav_sidebar = False

    def has_permission(self, request: HttpRequest) -> bool:
        return request.user.is_authenticated and request.user.is_requester

    def get_urls(self) -> list[Any]:
        return [path("", include("crowdplatform.console.urls")), *super().get_urls()]

    def login(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        """Everyone signs in on the site's one page, which is rate-limited."""
        if request.user.is_authenticated and not self.has_permission(request):
            raise PermissionDenied
        destination = request.GET.get("next", reverse("admin:index"))
        return redirect_to_login(destination, settings.LOGIN_URL)

    def index(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return redirect("admin:projects_project_changelist")
