from django.contrib import admin
from django.urls import include, path

urlpatterns = [
    path("", include("crowdplatform.work.urls")),
    path("", include("crowdplatform.accounts.urls")),
    path("", include("crowdplatform.ops.urls")),
    path("api/v1/", include("crowdplatform.api.urls")),
    path("admin/", admin.site.urls),
]
