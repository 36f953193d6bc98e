"""The page on which anyone downloads their own data, or erases their account."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import logout
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters

from crowdplatform.accounts.rate_limits import allowances, limits
from crowdplatform.accounts.views import user_of
from crowdplatform.privacy import erasing, exporting


class EraseForm(forms.Form):
    password = forms.CharField(
        label=gettext_lazy("Password"),
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "current-password"}),
    )
    despite_debt = forms.BooleanField(label=gettext_lazy("I give up what I am still owed."))
    is_sure = forms.BooleanField(label=gettext_lazy("I understand that this cannot be undone."))

    def __init__(self, request: HttpRequest, data: Any) -> None:
        super().__init__(data, label_suffix="")
        self.request, self.user = request, user_of(request)
        if not (settings.PASSWORDS and self.user.has_usable_password()):
            del self.fields["password"]
        if not erasing.owed(self.user):
            del self.fields["despite_debt"]

    def clean_password(self) -> str:
        allowances.spend(*limits.on_sign_in(self.request, self.user.username))
        if not self.user.check_password(self.cleaned_data["password"]):
            raise ValidationError(_("That is not your password."))
        return ""


@sensitive_post_parameters()
@never_cache
def own_data(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    form = EraseForm(request, request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            erasing.erase_self(user, despite_debt="despite_debt" in form.cleaned_data)
        except ValidationError as refusal:
            form.add_error(None, refusal.messages)
        else:
            logout(request)
            messages.success(request, _("Your account and your personal data are erased."))
            return redirect("accounts:sign-in")
    context = {
        "form": form,
        "owed": erasing.owed(user),
        "obstacle": erasing.obstacle_to_leaving(user),
    }
    return render(request, "accounts/own_data.html", context)


def download(request: HttpRequest) -> StreamingHttpResponse:
    return exporting.response(exporting.of_account(user_of(request)))
