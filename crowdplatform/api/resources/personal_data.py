"""Exporting and erasing a person: yourself, a project's own worker, or any account."""

from typing import Any

from django.core.exceptions import ValidationError
from django.http import HttpResponseBase
from rest_framework import serializers

from crowdplatform.accounts.models import User
from crowdplatform.api import paging
from crowdplatform.api.fields import Body, Text
from crowdplatform.api.routes import ProjectRoute, Route, operation
from crowdplatform.privacy import erasing, exporting

_JSON = ("application/json",)


class OwnErasure(Body):
    username = Text(help_text="Your own, as `me/` gives it, to confirm.")
    despite_debt = serializers.BooleanField(
        default=False, help_text="It must be true if you are still owed money."
    )


class Erasure(Body):
    heir = Text(required=False, help_text="Who gets their projects. By default, you do.")


class UserSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    username = serializers.CharField()
    email = serializers.CharField()
    is_requester = serializers.BooleanField()
    is_active = serializers.BooleanField()


class UserQuery(paging.PageQuery):
    username = serializers.CharField(required=False)
    email = serializers.CharField(required=False)


class OwnData(Route):
    @operation("exportOwnData", files=_JSON)
    def get(self) -> HttpResponseBase:
        """All that the site holds about you."""
        return exporting.response(exporting.of_account(self.user))


class EraseSelf(Route):
    @operation("eraseSelf", body=OwnErasure, status=204)
    def post(self, body: dict[str, Any]) -> None:
        """Erase your account, names, notes and comments for good. Your answers stay, unnamed."""
        if body["username"] != self.user.username:
            raise ValidationError({"username": "That is not your username."})
        erasing.erase_self(self.user, despite_debt=body["despite_debt"])


class WorkerData(ProjectRoute):
    @operation("exportWorkerData", files=_JSON)
    def get(self, worker_id: int) -> HttpResponseBase:
        """All that the project holds about one worker."""
        return exporting.response(exporting.of_worker(self.project.workers.get(pk=worker_id)))


class EraseWorker(ProjectRoute):
    @operation("eraseWorker", status=204)
    def post(self, worker_id: int) -> None:
        """Erase a worker who came from a panel, an import or the API. Their answers stay."""
        erasing.erase_worker(self.project.workers.get(pk=worker_id), self.user)


class Users(Route):
    @operation("listUsers", query=UserQuery, reply=paging.page_of(UserSerializer))
    def get(self, query: dict[str, Any]) -> paging.Page:
        """The site's accounts, for an administrator."""
        wanted = {f"{name}__iexact": value for name, value in paging.filters(query).items()}
        return paging.cut(self.request, query, User.objects.filter(**wanted))


class UserData(Route):
    @operation("exportUserData", files=_JSON)
    def get(self, user_id: int) -> HttpResponseBase:
        """All that the site holds about one account, for an administrator."""
        return exporting.response(exporting.of_account(User.objects.get(pk=user_id)))


class EraseUser(Route):
    @operation("eraseUser", body=Erasure, status=204)
    def post(self, user_id: int, body: dict[str, Any]) -> None:
        """Erase an account for good, as an administrator. Its answers and earnings stay."""
        user, heir = User.objects.get(pk=user_id), self.user
        if "heir" in body:
            if not (named := User.objects.filter(username=body["heir"]).first()):
                raise ValidationError({"heir": f"There is no account “{body['heir']}”."})
            heir = named
        erasing.erase_account(user, self.user, heir)
