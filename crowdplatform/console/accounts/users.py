"""The superuser's pages of one account."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import UsernameField
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.debug import sensitive_post_parameters

from crowdplatform.accounts.models import User
from crowdplatform.accounts.passwords import recovery
from crowdplatform.accounts.views import require_passwords
from crowdplatform.console.parts.base import ConsolePage, FormPage
from crowdplatform.privacy import erasing, exporting
from crowdplatform.projects.people import sharing


class UserForm(forms.ModelForm):
    new_password = forms.CharField(
        label="Password",
        required=False,
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text="Leave it empty, and you get a link with which they choose their own.",
    )

    class Meta:
        model = User
        fields = ["username", "email", "is_staff", "is_superuser", "is_active"]
        field_classes = {"username": UsernameField}
        labels = {"is_staff": "Requester", "is_superuser": "Administrator"}
        help_texts = {
            "username": "Letters, digits and @ . + - _",
            "email": "Optional. Used only for password links.",
            "is_staff": "Creates projects, and sees their own and shared ones.",
            "is_superuser": "Sees every project, and manages these accounts.",
            "is_active": "Untick it to lock the account, and its API tokens, without deleting it.",
        }

    field_order = ["username", "email", "new_password"]

    def __init__(self, *args: Any, editor: User, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not self.instance.pk:
            self.initial["is_staff"] = True
            del self.fields["is_active"]
        elif self.instance.single_project:
            self.fields = {"is_active": self.fields["is_active"]}
        else:
            self.fields["new_password"].label = "New password"
            self.fields["new_password"].help_text = "Leave it empty to keep the present one."
        if not settings.PASSWORDS:
            self.fields.pop("new_password", None)
        if settings.SIGN_ON and self.instance.pk and self.instance.identities.exists():
            for role in settings.SIGN_ON.role_rules:
                self.fields[role].disabled = True
                self.fields[role].help_text = "The sign-on provider decides this, at each sign-in."
        if self.instance == editor:  # So that the site always keeps an administrator.
            self.fields["is_superuser"].disabled = self.fields["is_active"].disabled = True

    def clean_username(self) -> str:
        name = self.cleaned_data["username"]
        twins = User.objects.filter(username__iexact=name).exclude(pk=self.instance.pk)
        if "username" in self.changed_data and twins.exists():
            raise ValidationError("That username is taken.")
        return name

    def clean_new_password(self) -> str:
        if password := self.cleaned_data["new_password"]:
            validate_password(password, User(username=self.cleaned_data.get("username", "")))
        return password

    def save(self, commit: bool = True) -> User:
        if password := self.cleaned_data.get("new_password"):
            self.instance.set_password(password)
        elif not self.instance.pk:
            self.instance.set_unusable_password()
        return super().save(commit)


class AccountPage(ConsolePage):
    account: User

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        user_id = kwargs.pop("user_id", None)
        self.account = User() if user_id is None else get_object_or_404(User, pk=user_id)
        return sensitive_post_parameters()(super().dispatch)(request, *args, **kwargs)

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(account=self.account, **context)

    def show_password_link(self) -> HttpResponse:
        self.template_name = "console/password_link.html"
        link = self.request.build_absolute_uri(recovery.reset_path(self.account))
        return self.show(title=f"Password link for {self.account}", link=link)


class EditUser(FormPage, AccountPage):
    template_name = "console/user.html"
    form_class = UserForm

    def get_form_kwargs(self) -> dict[str, Any]:
        self.title = self.account.username or "New requester"
        return super().get_form_kwargs() | {"instance": self.account, "editor": self.user}

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(**context) | {"title": self.title}

    def save(self, form: UserForm) -> HttpResponse:
        if is_new := self.account.pk is None:
            require_passwords()
        account = form.save()
        if not is_new and "username" in form.changed_data:  # So that an erasure finds those lines.
            sharing.rename_in_logs(form.initial["username"], account.username)
        if account == self.user:
            update_session_auth_hash(self.request, account)
        messages.success(self.request, f"The account {account} is saved.")
        if is_new and not account.has_usable_password():
            return self.show_password_link()
        return redirect("admin:accounts_user_changelist")


class PasswordLink(AccountPage):
    http_method_names = ["post"]

    def post(self, request: HttpRequest) -> HttpResponse:
        require_passwords()
        if self.account.single_project:
            raise Http404("This account has no password.")
        return self.show_password_link()


class ExportUser(AccountPage):
    def get(self, request: HttpRequest) -> HttpResponseBase:  # type: ignore[override]
        return exporting.response(exporting.of_account(self.account))


class HeirForm(forms.Form):
    heir = forms.ModelChoiceField(
        User.objects.none(), label="Their projects go to", empty_label=None, required=False
    )

    def __init__(self, *args: Any, leaver: User, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        active = User.objects.filter(is_active=True).exclude(pk=leaver.pk).order_by("username")
        heir: Any = self.fields["heir"]
        heir.queryset = active.filter(is_staff=True) | active.filter(is_superuser=True)


class DeleteUser(FormPage, AccountPage):
    template_name = "console/delete_user.html"
    title = "Delete this account"
    form_class = HeirForm

    def get_form_kwargs(self) -> dict[str, Any]:
        return super().get_form_kwargs() | {"leaver": self.account, "initial": {"heir": self.user}}

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(owed=erasing.owed(self.account), **context)

    def save(self, form: HeirForm) -> HttpResponse:
        erasing.erase_account(self.account, self.user, form.cleaned_data["heir"])
        messages.success(self.request, "The account is deleted, and its personal data erased.")
        return redirect("admin:accounts_user_changelist")
