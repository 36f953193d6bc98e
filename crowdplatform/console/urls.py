"""The console's own pages. Their names are in the `admin` namespace."""

from django.urls import URLPattern, URLResolver, include, path

from crowdplatform.console import dashboard

project_pages: list[URLPattern | URLResolver] = [
    path("", dashboard.Dashboard.as_view(), name="dashboard"),
    path("", include("crowdplatform.console.labels")),
]

urlpatterns = [path("projects/project/<int:project_id>/", include(project_pages))]
