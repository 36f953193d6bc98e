from django.urls import path

from crowdplatform.ops.monitoring.health import health
from crowdplatform.ops.monitoring.metrics import metrics
from crowdplatform.projects.access.roles import Site
from crowdplatform.projects.access.rule import needs

app_name = "ops"
urlpatterns = [
    path("health/", needs(health, read=Site.PUBLIC), name="health"),
    path("metrics/", needs(metrics, read=Site.PUBLIC), name="metrics"),  # It checks its own token.
]
