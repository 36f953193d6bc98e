from django.urls import path

from crowdplatform.ops.health import health

app_name = "ops"
urlpatterns = [path("health/", health, name="health")]
