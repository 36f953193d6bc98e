from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseNotAllowed
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext

from crowdplatform.accounts import tokens
from crowdplatform.projects.access import rule


class AccessMiddleware(MiddlewareMixin):
    """This middleware checks the rule before every view, and shows a browser its refusals."""

    def process_view(self, request: HttpRequest, view: Any, *_: Any) -> HttpResponse | None:
        if getattr(getattr(view, "view_class", None), "applies_access_rule", False):
            return None
        access = rule.declared_by(view)
        # The session comes first, since a proxy may add an `Authorization` header of its own.
        if access.takes_token and request.user.is_anonymous:
            request.user = tokens.user_of(request.headers.get("Authorization", "")) or request.user
        try:
            # Pages read the role, to offer only what it may use.
            request.role = rule.check(request, request.user)  # type: ignore[attr-defined]
        except rule.MethodNotDeclared:
            return HttpResponseNotAllowed(access.by_method)
        except rule.SignInNeeded:
            if access.takes_token:
                raise PermissionDenied(gettext("Sign in to see this.")) from None
            return redirect_to_login(request.get_full_path())
        return None
