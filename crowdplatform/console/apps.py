from django.contrib.admin import apps as admin_apps


class AdminConfig(admin_apps.AdminConfig):
    """This app stands in for `django.contrib.admin`, so that `admin.site` is ours."""

    default = False
    default_site = "crowdplatform.console.site.ConsoleSite"
