"""The lists of projects and of accounts, on the admin's own search, filters and paging."""

from typing import Any, cast

from django.contrib import admin
from django.contrib.auth.models import Group
from django.db.models import Case, CharField, OuterRef, Q, QuerySet, Subquery, Value, When
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path
from django.views.decorators.cache import never_cache

from assignment.kinds import KINDS
from crowdplatform.accounts.models import User
from crowdplatform.projects.access import roles
from crowdplatform.projects.access.roles import Site
from crowdplatform.projects.access.rule import needs
from crowdplatform.projects.models import Field, Project

# What a person may do follows from their role and their projects, never from Django's groups.
admin.site.unregister(Group)


class ListOnlyAdmin(admin.ModelAdmin):
    """The stock forms write to models directly, so `urls` has pages that call the services."""

    #: The one filter that the list offers. The admin would take any field's lookup.
    filter_parameter: str
    permission: Site
    actions = None
    show_facets = admin.ShowFacets.NEVER
    show_full_result_count = False

    def get_urls(self) -> list[URLPattern]:
        name = f"{self.opts.app_label}_{self.opts.model_name}_changelist"
        return [path("", needs(never_cache(self.changelist_view), read=self.permission), name=name)]

    def has_module_permission(self, request: HttpRequest) -> bool:
        return self.permission in roles.on_site(request.user)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_module_permission(request)

    has_add_permission = has_change_permission = has_delete_permission = has_view_permission

    def lookup_allowed(self, lookup: str, value: str, request: Any = None) -> bool:
        return lookup == self.filter_parameter

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        # The admin passes the query on to the database, and PostgreSQL refuses a NUL.
        if "%00" in request.GET.urlencode():
            return redirect(request.path)
        title = str(self.opts.verbose_name_plural).capitalize()
        return super().changelist_view(request, {"title": title})


@admin.register(Project)
class ProjectAdmin(ListOnlyAdmin):
    change_list_template = "console/project_list.html"
    filter_parameter = "state__exact"
    list_filter = ["state"]
    list_per_page = 24
    list_select_related = ["owner"]
    ordering = ["-pk"]
    permission = Site.REQUESTER
    search_fields = ["name", "owner__username"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Project]:
        inferred = [name for name, kind in KINDS.items() if kind.is_inferred]
        fields = Field.objects.filter(project=OuterRef("pk"), kind__in=inferred)
        own = [  # Some kinds have a metric of their own, whatever the field's setting is.
            When(kind=name, then=Value(kind.audited_metric))
            for name, kind in KINDS.items()
            if isinstance(kind.audited_metric, str)
        ]
        fields = fields.annotate(shown=Case(*own, default="metric", output_field=CharField()))
        metric = Subquery(fields.order_by("position").values("shown")[:1])
        projects = Project.objects.seen_by(cast(User, request.user)).defer("instructions")
        return projects.annotate(main_metric=metric)


class RoleFilter(admin.SimpleListFilter):
    title = parameter_name = "role"
    ROLES = {
        "requester": ("Requesters", Q(is_staff=True) | Q(is_superuser=True)),
        "worker": ("Workers", Q(is_staff=False, is_superuser=False, single_project=False)),
        "single": ("Panel and API workers", Q(single_project=True)),
    }

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(role, title) for role, (title, _) in self.ROLES.items()]

    def queryset(self, request: HttpRequest, queryset: QuerySet[User]) -> QuerySet[User]:
        role = self.value() or ""
        return queryset.filter(self.ROLES[role][1]) if role in self.ROLES else queryset


@admin.register(User)
class UserAdmin(ListOnlyAdmin):
    change_list_template = "console/user_list.html"
    filter_parameter = RoleFilter.parameter_name
    list_filter = [RoleFilter]
    list_per_page = 50
    permission = Site.ADMINISTRATOR
    ordering = ["-is_superuser", "-is_staff", "single_project", "username"]
    # A panel's worker is known by their name in the project, not by their generated username.
    search_fields = ["username", "email", "workers__name"]
