from django.contrib import admin
from django.contrib.auth.views import LogoutView
from django.urls import include, path

from crowdplatform.accounts import views as accounts
from crowdplatform.accounts.passwords import views as passwords
from crowdplatform.accounts.sign_on import views as sign_on
from crowdplatform.privacy import views as privacy
from crowdplatform.projects.access.roles import Site
from crowdplatform.projects.access.rule import needs

account_pages = [
    path("sign-in/", needs(passwords.SignIn, read=Site.PUBLIC, write=Site.PUBLIC), name="sign-in"),
    path("sign-on/", needs(sign_on.start, read=Site.PUBLIC), name="sign-on"),
    path("sign-on/callback/", needs(sign_on.callback, read=Site.PUBLIC), name="signed-on"),
    path(
        "sign-on/connect/",
        needs(sign_on.connect, read=Site.PUBLIC, write=Site.PUBLIC),
        name="connect",
    ),
    path(
        "sign-out/",
        needs(LogoutView.as_view(next_page="accounts:sign-in"), write=Site.PUBLIC),
        name="sign-out",
    ),
    path(
        "account/",
        needs(accounts.account, read=Site.SIGNED_IN, write=Site.SIGNED_IN),
        name="account",
    ),
    path(
        "account/data/",
        needs(privacy.own_data, read=Site.SIGNED_IN, write=Site.SIGNED_IN),
        name="own-data",
    ),
    path(
        "account/data.json", needs(privacy.download, read=Site.SIGNED_IN), name="own-data-download"
    ),
    path("reset/", needs(passwords.reset, read=Site.PUBLIC, write=Site.PUBLIC), name="reset"),
    path("reset/asked/", needs(passwords.reset_asked, read=Site.PUBLIC), name="reset-asked"),
    path(
        "reset/<uidb64>/<token>/",
        needs(passwords.NewPassword, read=Site.PUBLIC, write=Site.PUBLIC),
        name="new-password",
    ),
]

urlpatterns = [
    path("", include("crowdplatform.work.urls")),
    path("", include((account_pages, "accounts"))),
    path("", include("crowdplatform.ops.urls")),
    path("api/v1/", include("crowdplatform.api.urls")),
    path("admin/", admin.site.urls),
]
