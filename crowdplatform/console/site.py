from typing import Any

from django.conf import settings
from django.contrib import admin
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest
from django.shortcuts import redirect
from django.urls import include, path, re_path, reverse

from crowdplatform.accounts.views import user_of
from crowdplatform.projects.access.roles import Site
from crowdplatform.projects.access.rule import needs
from crowdplatform.projects.models import Project


class ConsoleSite(admin.AdminSite):
    """Django's admin, opening on the projects and sharing the site's account pages."""

    site_header = site_title = "Crowdplatform"

    def has_permission(self, request: HttpRequest) -> bool:
        return request.user.is_authenticated and request.user.is_requester

    def get_urls(self) -> list[Any]:
        """Return our pages, and those of Django's own that lead somewhere here."""
        lists = [
            path(f"{model._meta.app_label}/{model._meta.model_name}/", include(listing.urls))
            for model, listing in self._registry.items()
        ]
        index = needs(self.index, read=Site.REQUESTER)
        return [
            path("", index, name="index"),
            path("login/", needs(self.login, read=Site.PUBLIC), name="login"),
            path("password_change/", needs(self.password_change, read=Site.SIGNED_IN)),
            re_path("^(?P<app_label>accounts|projects)/$", index, name="app_list"),
            path("", include("crowdplatform.console.urls")),
            *lists,
        ]

    def index(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        """Open on the user's projects or, if they have none, on making the first."""
        has_any = Project.objects.seen_by(user_of(request)).exists()
        return redirect(f"admin:projects_project_{'changelist' if has_any else 'add'}")

    def login(self, request: HttpRequest, extra_context: Any = None) -> Any:
        """Send the visitor to the site's one sign-in page, which is rate-limited."""
        destination = request.GET.get("next", reverse("admin:index"))
        return redirect_to_login(destination, settings.LOGIN_URL)

    def password_change(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return redirect("accounts:account")
