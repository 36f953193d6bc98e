"""The clusters of a matching project, and a reviewer's splits and joins of them."""

import math
from typing import Any

from rest_framework import serializers
from rest_framework.utils.urls import replace_query_param

from crowdplatform.api import paging
from crowdplatform.api.fields import Body, Share
from crowdplatform.api.resources.records import RecordId, RecordSerializer, named
from crowdplatform.api.routes import ProjectRoute, operation
from crowdplatform.exchange.importing.staging.stage import in_steps
from crowdplatform.projects.models import Mend, Record
from crowdplatform.projects.records import mending
from crowdplatform.results.delivered import recording
from crowdplatform.results.matching import mends
from crowdplatform.results.matching.grouping import Grouping

_MOST_NAMED = 1000


class Confidence(serializers.FloatField):
    def __init__(self, about: str) -> None:
        super().__init__(allow_null=True, help_text=f"{about} It is null until it is compared.")

    def to_representation(self, value: Any) -> Any:
        return None if math.isnan(value) else round(float(value), 6)


class Member(RecordSerializer):
    confidence = Confidence("The chance that the record is in the right cluster.")


class Cluster(serializers.Serializer):
    cluster = serializers.IntegerField(help_text="It can change when the cluster's records do.")
    confidence = Confidence("That of its least sure record.")
    records = Member(many=True)


class ClusterQuery(paging.PageQuery):
    q = serializers.CharField(required=False, help_text="Words that one of its records holds.")
    min_size = serializers.IntegerField(required=False, help_text="2 leaves out lone records.")
    max_size = serializers.IntegerField(required=False)
    max_confidence = Share(required=False)


class Join(Body):
    records = serializers.ListField(child=RecordId(), min_length=2, max_length=_MOST_NAMED)


class Split(Body):
    records = serializers.ListField(child=RecordId(), min_length=1, max_length=_MOST_NAMED)
    others = serializers.ListField(
        child=RecordId(),
        max_length=_MOST_NAMED,
        default=list,
        help_text="The records to keep them apart from. By default, the rest of their cluster.",
    )


class MendSerializer(serializers.ModelSerializer):
    actor = serializers.CharField(allow_null=True)
    pairs = serializers.SerializerMethodField(help_text="How many pairs it overruled.")

    class Meta:
        model = Mend
        fields = ("id", "kind", "pairs", "actor", "created_at", "undone_at")

    def get_pairs(self, mend: Mend) -> int:
        return len(mend.changes)


class Clusters(ProjectRoute):
    @operation("listClusters", query=ClusterQuery, reply=paging.page_of(Cluster))
    def get(self, query: dict[str, Any]) -> paging.Page:
        """The clusters with their records, in the order of each one's first record."""
        grouping, limit = Grouping.of(self.project), query["limit"]
        recording.note_taken(grouping.project)
        selected = grouping.select(**paging.filters(query))
        page = selected[selected >= paging.start(query)][: limit + 1].tolist()
        members, records = grouping.members(page[:limit]), {}
        for step in in_steps(number for each in members.values() for number in each):
            for record in Record.objects.filter(project=self.project, number__in=step):
                records[record.number] = record
                vars(record)["confidence"] = grouping.confidence[record.number]
        results = [
            {"cluster": cluster, "confidence": grouping.least_confidence[cluster]}
            | {"records": [records[number] for number in numbers]}
            for cluster, numbers in members.items()
        ]
        address = self.request.build_absolute_uri()
        later = replace_query_param(address, "cursor", page[-1]) if len(page) > limit else None
        return paging.Page(results, later)


class SplitCluster(ProjectRoute):
    @operation("splitCluster", body=Split, reply=MendSerializer, status=201)
    def post(self, body: dict[str, Any]) -> Mend:
        """Take records out of their cluster. Their pairs with the rest become `different`."""
        records, others = (named(self.project, body[key]) for key in ("records", "others"))
        return mends.split(self.project, self.user, records, others)


class JoinClusters(ProjectRoute):
    @operation("joinClusters", body=Join, reply=MendSerializer, status=201)
    def post(self, body: dict[str, Any]) -> Mend:
        """Say that records are the same, which joins their clusters. They need not be a pair."""
        return mends.join(self.project, self.user, named(self.project, body["records"]))


class Mends(ProjectRoute):
    @operation("listMends", query=paging.PageQuery, reply=paging.page_of(MendSerializer))
    def get(self, query: dict[str, Any]) -> paging.Page:
        """The splits and joins, oldest first."""
        return paging.cut(self.request, query, self.project.mends.select_related("actor"))


class UndoMend(ProjectRoute):
    @operation("undoMend", reply=MendSerializer)
    def post(self, mend_id: int) -> Mend:
        """Take back a split or a join."""
        return mending.undo(self.project, self.user, self.project.mends.get(pk=mend_id))
