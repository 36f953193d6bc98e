"""The forms for signing in, signing up and setting a password."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib.auth import forms as auth_forms
from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.forms import BaseForm
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from crowdplatform.accounts.models import User
from crowdplatform.accounts.rate_limits import allowances, limits

PASSWORD_HELP = _("At least 8 characters, and not a common password.")
EMAIL_HELP = _("Optional. Used only to send you a link if you forget your password.")


def status_of(form: BaseForm) -> int:
    """Return the HTTP status of a page that shows the form."""
    return 429 if form.has_error(NON_FIELD_ERRORS, allowances.USED_UP) else 200


def _reword(password: forms.Field, again: forms.Field) -> None:
    password.help_text = PASSWORD_HELP
    again.label, again.help_text = _("Type it again"), ""


class SignInForm(auth_forms.AuthenticationForm):
    request: HttpRequest
    error_messages = auth_forms.AuthenticationForm.error_messages | {
        "invalid_login": _("That username and password do not match.")
    }

    def clean_username(self) -> str:
        """Accept a name in any case if only one account fits, since phones add capitals."""
        typed = self.cleaned_data["username"]
        names = User.objects.filter(username__iexact=typed).values_list("username", flat=True)
        return names[0] if len(names) == 1 else typed

    def clean(self) -> dict[str, Any]:
        if self.errors:
            return self.cleaned_data
        # A guess is counted first and refunded after, so that many at once cannot pass the limit.
        spent = limits.on_sign_in(self.request, self.cleaned_data["username"])
        allowances.spend(*spent)
        cleaned = super().clean()
        allowances.refund(*spent)
        return cleaned

    def confirm_login_allowed(self, user: Any) -> None:
        super().confirm_login_allowed(user)
        if user.has_lapsed:
            raise ValidationError(_("This account now needs single sign-on."))


class ConnectForm(SignInForm):
    """The provider has just vouched for the visitor, so their account may have lapsed."""

    def confirm_login_allowed(self, user: Any) -> None:
        auth_forms.AuthenticationForm.confirm_login_allowed(self, user)


class SignUpForm(auth_forms.UserCreationForm):
    class Meta:
        model = User
        fields = ["username", "email"]
        field_classes = {"username": auth_forms.UsernameField}
        help_texts = {"username": _("Letters, digits and @ . + - _"), "email": EMAIL_HELP}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        _reword(self.fields["password1"], self.fields["password2"])
        if not settings.SENDS_MAIL:
            del self.fields["email"]


class NewPasswordForm(auth_forms.SetPasswordForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        _reword(self.fields["new_password1"], self.fields["new_password2"])


class ChangePasswordForm(auth_forms.PasswordChangeForm, NewPasswordForm):
    pass


class EmailForm(forms.ModelForm):
    # Whoever sets the address can reset the password, so a browser left open must not be enough.
    password = forms.CharField(
        strip=False, widget=forms.PasswordInput({"autocomplete": "current-password"})
    )

    class Meta:
        model = User
        fields = ["email"]
        help_texts = {"email": EMAIL_HELP}

    def clean_password(self) -> None:
        if not self.instance.check_password(self.cleaned_data["password"]):
            raise ValidationError(_("That is not your password."))
