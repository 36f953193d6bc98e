from typing import Any

from rest_framework import serializers

from crowdplatform.api import paging
from crowdplatform.api.routes import ProjectRoute, operation
from crowdplatform.projects.models import Round


class EventSerializer(serializers.Serializer):
    message = serializers.CharField()
    actor = serializers.CharField(allow_null=True, help_text="Null where the site acted by itself.")
    worker = serializers.CharField(allow_null=True, help_text="Whom it is about.")
    created_at = serializers.DateTimeField()


class RoundSerializer(serializers.ModelSerializer):
    class Meta:
        model = Round
        fields = ("number", "arm", "size", "unfilled", "opened_at", "closed_at")


class Log(ProjectRoute):
    @operation("listEvents", query=paging.PageQuery, reply=paging.page_of(EventSerializer))
    def get(self, query: dict[str, Any]) -> paging.Page:
        """Changes to the project, its results and its workers, oldest first."""
        return paging.cut(
            self.request, query, self.project.events.select_related("actor", "worker")
        )


class Rounds(ProjectRoute):
    @operation("listRounds", query=paging.PageQuery, reply=paging.page_of(RoundSerializer))
    def get(self, query: dict[str, Any]) -> paging.Page:
        """The rounds of a policy that has them."""
        return paging.cut(self.request, query, self.project.rounds.defer("targets"))
