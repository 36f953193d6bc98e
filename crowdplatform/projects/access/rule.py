"""The one rule for every route: a request is refused unless its caller has the permission that
the route declares for its method. A route that declares nothing serves nobody."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, cast

from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import ObjectDoesNotExist, PermissionDenied
from django.http import Http404, HttpRequest, HttpResponseBase
from django.views import View

from crowdplatform.accounts.models import User
from crowdplatform.projects import selectors
from crowdplatform.projects.access import roles
from crowdplatform.projects.access.roles import Can, Permission, Site
from crowdplatform.projects.models import Field, Media

ViewFunction = Callable[..., HttpResponseBase]


class SignInNeeded(Exception):
    pass


class MethodNotDeclared(Exception):
    pass


@dataclass(frozen=True)
class Access:
    by_method: Mapping[str, Permission] = field(default_factory=dict)
    #: A file or JSON that scripts fetch too: a token will do, and a sign-in page is of no use.
    takes_token: bool = False


def needs(
    view: ViewFunction | type["View[Any]"],
    *,
    read: Permission | None = None,
    write: Permission | None = None,
    delete: Permission | None = None,
    takes_token: bool = False,
) -> Callable[..., Any]:
    """Declare a route's permissions, in its URL table. Unless it is given, `delete` is `write`."""
    by_method = {
        **dict.fromkeys(["GET", "HEAD"], read),
        **dict.fromkeys(["POST", "PUT", "PATCH"], write),
        "DELETE": delete or write,
    }
    function = cast(ViewFunction, view.as_view() if hasattr(view, "as_view") else view)

    @wraps(function)
    def declared(request: HttpRequest, **ids: Any) -> HttpResponseBase:
        return function(request, **ids)

    needed = {method: permission for method, permission in by_method.items() if permission}
    declared.access = Access(needed, takes_token)  # type: ignore[attr-defined]
    return declared


def declared_by(view: object) -> Access:
    return getattr(view, "access", Access())


def check(request: HttpRequest, user: User | AnonymousUser) -> roles.Role:
    """Return the user's permissions in the request's project, or raise if they may not make it."""
    assert request.resolver_match
    ids = request.resolver_match.kwargs
    needed = declared_by(request.resolver_match.func).by_method.get(request.method or "")
    if needed is None:
        raise MethodNotDeclared
    if needed in roles.on_site(user):
        return roles.OUTSIDER
    if not user.is_authenticated:
        raise SignInNeeded
    if isinstance(needed, Site):
        raise PermissionDenied(f"This is for {needed.name.lower()}s only.")
    try:
        project_id, needed = _subject(user, ids, needed)
    except ObjectDoesNotExist:
        raise Http404 from None
    granted = roles.in_project(user, project_id)
    if needed in granted:
        return granted
    # Only those who can see the project learn that it exists. A requester is not a worker of it.
    if Can.VIEW in granted and needed != Can.WORK:
        raise PermissionDenied(f"You may not {needed.value} this project.")
    raise Http404


def _subject(user: User, ids: Mapping[str, Any], needed: Can) -> tuple[int, Can]:
    """Return the project that an address is about, and the permission that is needed there."""
    match ids:
        case {"project_id": project_id}:
            return project_id, needed
        case {"hit_id": hit_id}:
            # A HIT is for the one who was given it, while they keep the role that it was given to.
            project_id, auditor, worker = selectors.hit_holders.get(hit_id)
            if user.pk in (auditor, worker):
                return project_id, Can.REVIEW if user.pk == auditor else needed
        case {"media_id": media_id}:
            return Media.objects.get(pk=media_id).project_id, needed
        case {"example_id": example_id}:
            return Field.objects.get(taxonomy__labels__examples=example_id).project_id, needed
    raise Http404
