"""What every route is built on."""

from collections.abc import Callable
from functools import wraps
from typing import Any, cast

from django.conf import settings
from django.core.exceptions import PermissionDenied, ValidationError
from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions
from rest_framework.fields import empty
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer, Serializer
from rest_framework.views import APIView

from crowdplatform.accounts.models import User
from crowdplatform.api.errors import Error
from crowdplatform.projects.access import rule
from crowdplatform.projects.fields import labels, values
from crowdplatform.projects.models import Field, Project
from taxonomy.models import Label

_LAPSED_HINT = " If it worked before, its holder may need to sign in by single sign-on again."


class Route(APIView):
    """Who may call it is declared in `urls`."""

    #: In place of the middleware, since the token is read here, and refusals are throttled too.
    applies_access_rule = True
    #: What the serializers need to turn labels into names and back.
    project: Project | None = None

    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    @property
    def field(self) -> Field:
        """The field that the request is about: its label's, the one in `?field=`, or the main
        one.
        """
        assert self.project is not None
        if label_id := self.kwargs.get("label_id"):
            return labels.field_of(self.project, Label.objects.get(pk=label_id))
        key = self.request.query_params.get("field", self.project.main_field.key)
        try:
            return values.field_named(self.project, key)
        except ValidationError as error:
            raise ValidationError({"field": error}) from None

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        try:
            rule.check(request, request.user)
        except rule.MethodNotDeclared:
            raise exceptions.MethodNotAllowed(request.method or "") from None
        except rule.SignInNeeded:
            raise exceptions.NotAuthenticated(
                "Send a valid token as `Authorization: Token …`."
                + (_LAPSED_HINT if settings.SIGN_ON else "")
            ) from None
        except PermissionDenied as refusal:
            raise exceptions.PermissionDenied(str(refusal)) from None


class ProjectRoute(Route):
    project: Project

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.project = Project.objects.get(pk=kwargs["project_id"])


class Missing(Route):
    """Any other address under the API."""

    schema = None

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        raise exceptions.NotFound("There is no such route. Most end with a slash; see `docs/`.")


def operation(
    name: str,
    *,
    query: type[Serializer] | None = None,
    body: type[BaseSerializer] | None = None,
    reply: type[BaseSerializer] | None = None,
    status: int = 200,
    files: tuple[str, ...] = (),
) -> Callable[[Callable[..., Any]], Callable[..., HttpResponseBase]]:
    """Declare a method once, for both its checks and the schema, so that the two cannot part.

    The method gets the URL's ids, but for the project's, and its checked `query` and `body`. What
    it returns goes through `reply`, unless it is a download with one of the media types in `files`.
    """
    replies: dict[Any, Any] = {
        (status, kind): dict if kind == "application/json" else bytes for kind in files
    } or {status: reply}

    def declare(method: Callable[..., Any]) -> Callable[..., HttpResponseBase]:
        @extend_schema(
            operation_id=name,
            summary=(method.__doc__ or "").partition(".")[0],
            tags=[method.__module__.rpartition(".")[2]],
            parameters=[query] if query else [],
            request=body,
            responses=replies | {"4XX": Error, "5XX": Error},
        )
        @wraps(method)
        def handle(route: Route, request: Request, **arguments: Any) -> HttpResponseBase:
            arguments.pop("project_id", None)
            context = {"request": request, "project": route.project, "route": route}
            if query:
                arguments["query"] = _read_query(query, request, context)
            if body:
                arguments["body"] = _checked(body(data=request.data, context=context))
            result = method(route, **arguments)
            if files:
                return cast(HttpResponseBase, result)
            context["project"] = route.project  # An edit may have replaced it.
            return Response(reply(result, context=context).data if reply else None, status)

        return handle

    return declare


def _read_query(query: type[Serializer], request: Request, context: dict[str, Any]) -> Any:
    # Partial, or else an absent truth value would read as false, as an unticked box does.
    serializer = query(data=request.query_params, context=context, partial=True)
    fields = serializer.fields
    for name in request.query_params.keys() - fields.keys():
        raise exceptions.ValidationError(
            {name: [f"There is no such parameter. Choose from {', '.join(fields)}."]}
        )
    defaults = {
        name: field.default() if callable(field.default) else field.default
        for name, field in fields.items()
        if field.default is not empty
    }
    return defaults | _checked(serializer)


def _checked(serializer: BaseSerializer) -> Any:
    serializer.is_valid(raise_exception=True)
    return serializer.validated_data
