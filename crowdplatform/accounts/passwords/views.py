"""The pages for signing in with a password, and for choosing a new one."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import views as auth_views
from django.contrib.auth.forms import AuthenticationForm, PasswordResetForm
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import get_script_prefix
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from crowdplatform.accounts.models import ResetRequest
from crowdplatform.accounts.passwords import forms, reset_mail
from crowdplatform.accounts.rate_limits import allowances, limits
from crowdplatform.accounts.views import first_page, require_passwords, user_of

_RESET_KEY = "reset_request"


class SignIn(auth_views.LoginView):
    template_name = "accounts/sign_in.html"
    form_class = forms.SignInForm

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        require_passwords()
        return super().post(request, *args, **kwargs)

    def get_success_url(self) -> str:
        return first_page(user_of(self.request), self.get_redirect_url())

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        response = super().form_valid(form)
        limits.remember_browser(self.request, response, form.get_user().get_username())
        return response

    def form_invalid(self, form: AuthenticationForm) -> HttpResponse:
        context = self.get_context_data(form=form)
        return self.render_to_response(context, status=forms.status_of(form))


def reset(request: HttpRequest) -> HttpResponse:
    require_passwords()
    if not settings.SENDS_MAIL:
        return render(request, "accounts/reset_by_hand.html")
    form = PasswordResetForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            allowances.spend(*limits.on_reset(request, form.cleaned_data["email"]))
        except ValidationError as error:
            form.add_error(None, error)
        else:
            site_url = request.build_absolute_uri(get_script_prefix())
            queued = reset_mail.queue(form.cleaned_data["email"], site_url)
            request.session[_RESET_KEY] = queued.pk
            return redirect("accounts:reset-asked")
    return render(request, "accounts/reset.html", {"form": form}, status=forms.status_of(form))


@never_cache
def reset_asked(request: HttpRequest) -> HttpResponse:
    """Show how the visitor's last request for a link is getting on."""
    waiting = ResetRequest.objects.filter(pk=request.session.get(_RESET_KEY, 0)).first()
    context = {"server_is_down": waiting and waiting.server_is_down}
    response = render(request, "accounts/reset_asked.html", context)
    if waiting and not waiting.failures:
        response["Refresh"] = "3"  # Until the first attempt has ended.
    return response


class NewPassword(auth_views.PasswordResetConfirmView):
    template_name = "accounts/new_password.html"
    form_class = forms.NewPasswordForm
    post_reset_login = True

    def dispatch(self, *args: Any, **kwargs: Any) -> HttpResponseBase:
        require_passwords()
        return super().dispatch(*args, **kwargs)

    def get_user(self, uidb64: str) -> Any:
        user: Any = super().get_user(uidb64)
        return None if user and user.has_lapsed else user

    def get_success_url(self) -> str:
        return first_page(user_of(self.request))

    def form_valid(self, form: Any) -> HttpResponse:
        response = super().form_valid(form)
        limits.remember_browser(self.request, response, form.user.username)
        messages.success(self.request, _("Your password is set, and you are signed in."))
        return response
