"""A requester's own API tokens."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from crowdplatform.accounts import tokens
from crowdplatform.console.parts.base import ConsolePage, FormPage

_COOKIE, _COOKIE_SECONDS = "new_token", 60


class TokenForm(forms.Form):
    name = forms.CharField(
        label="What it is for",
        max_length=100,
        required=False,
        widget=forms.TextInput({"placeholder": "Nightly import"}),
    )


class Tokens(FormPage):
    template_name = "console/tokens.html"
    title = "API tokens"
    form_class = TokenForm

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        secret = self.request.get_signed_cookie(_COOKIE, "", self._salt, _COOKIE_SECONDS)
        return super().get_context_data(tokens=tokens.live(self.user), secret=secret, **context)

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        page = super().get(request, *args, **kwargs)
        if _COOKIE in request.COOKIES:
            page.delete_cookie(_COOKIE, reverse("admin:tokens"))
        return page

    @property
    def _salt(self) -> str:
        return str(self.user.pk)

    def save(self, form: TokenForm) -> HttpResponse:
        """Pass the secret in a cookie that the next page deletes, so a reload cannot show it."""
        page = redirect("admin:tokens")
        page.set_signed_cookie(
            _COOKIE,
            tokens.issue(self.user, form.cleaned_data["name"]),
            self._salt,
            max_age=_COOKIE_SECONDS,
            path=reverse("admin:tokens"),
            secure=settings.SESSION_COOKIE_SECURE,
            httponly=True,
            samesite="Strict",
        )
        return page


class RevokeToken(ConsolePage):
    http_method_names = ["post"]

    def post(self, request: HttpRequest, token_id: int) -> HttpResponse:
        if not tokens.revoke(self.user, token_id):
            raise Http404("No such token.")
        messages.success(request, "The token no longer works.")
        return redirect("admin:tokens")
