from typing import Any

from django.db.models import QuerySet
from django.urls import reverse
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser

from crowdplatform.api import paging
from crowdplatform.api.fields import Body, LabelName, Text
from crowdplatform.api.routes import ProjectRoute, operation
from crowdplatform.api.values import FieldQuery
from crowdplatform.projects.fields import label_edits
from crowdplatform.projects.fields.labels import field_of
from crowdplatform.projects.locking import locked
from taxonomy import rules
from taxonomy.models import Example, Label, Taxonomy
from taxonomy.names import MAX_NAME_LENGTH


class ExampleSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    url = serializers.SerializerMethodField()

    def get_url(self, example: Example) -> str:
        return self.context["request"].build_absolute_uri(
            reverse("work:example", args=[example.pk])
        )


class LabelSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    path = serializers.SerializerMethodField(
        help_text="Names this label wherever one is asked for."
    )
    parent_id = serializers.SerializerMethodField()
    position = serializers.IntegerField(help_text="Siblings are shown in this order.")
    description = serializers.CharField()
    synonyms = serializers.ListField(child=serializers.CharField())
    retired = serializers.BooleanField()
    examples = ExampleSerializer(many=True)

    def get_path(self, label: Label) -> str:
        labels = field_of(self.context["project"], label).labels
        return labels.names.paths[labels.number[label.pk]]

    def get_parent_id(self, label: Label) -> int | None:
        return label.parent_id if label.level > 1 else None


class LabelQuery(paging.PageQuery, FieldQuery):
    retired = serializers.BooleanField(required=False)
    name = serializers.CharField(required=False)


class NewLabel(Body):
    name = Text(max_length=MAX_NAME_LENGTH)
    parent = LabelName(required=False, allow_null=True)  # type: ignore[assignment]
    description = Text(required=False, allow_blank=True, max_length=rules.MAX_DESCRIPTION_LENGTH)
    synonyms = serializers.ListField(child=Text(), required=False, max_length=rules.MAX_SYNONYMS)


class LabelChange(NewLabel):
    name = Text(max_length=MAX_NAME_LENGTH, required=False)
    before = LabelName(required=False, help_text="A sibling to list it before.")
    retired = serializers.BooleanField(required=False)


class Merging(Body):
    into = LabelName()


class NewExample(Body):
    file = serializers.FileField()


def listed(route: ProjectRoute) -> QuerySet[Label]:
    if (taxonomy_id := route.field.taxonomy_id) is None:
        raise serializers.ValidationError({"field": f"“{route.field}” has no labels."})
    return Taxonomy(pk=taxonomy_id).listed.prefetch_related("examples")


class Labels(ProjectRoute):
    @operation("listLabels", query=LabelQuery, reply=paging.page_of(LabelSerializer))
    def get(self, query: dict[str, Any]) -> paging.Page:
        """The project's labels. Its workers may read them too."""
        # One that was added since the project was read has no path yet.
        labels = listed(self).filter(pk__lte=max(self.field.labels.ids))
        return paging.cut(self.request, query, labels.filter(**paging.filters(query)))

    @operation("addLabel", query=FieldQuery, body=NewLabel, reply=LabelSerializer, status=201)
    def post(self, query: dict[str, Any], body: dict[str, Any]) -> Label:
        """Add a label under `parent`, or at the top."""
        labels = listed(self)
        with locked(self.project.pk) as self.project:
            [label] = label_edits.add(
                self.project, self.user, self.field, [body["name"]], body.get("parent")
            )
            _describe(self, label, body)
            return labels.get(pk=label.pk)


class OneLabel(ProjectRoute):
    @operation("getLabel", reply=LabelSerializer)
    def get(self, label_id: int) -> Label:
        """One label."""
        return listed(self).get(pk=label_id)

    @operation("changeLabel", body=LabelChange, reply=LabelSerializer)
    def patch(self, label_id: int, body: dict[str, Any]) -> Label:
        """Rename, describe, move, reorder, retire or restore a label. It keeps its answers."""
        with locked(self.project.pk) as self.project:
            project, label = self.project, listed(self).get(pk=label_id)
            _describe(self, label, body)
            if "parent" in body:
                label_edits.move(project, self.user, label, body["parent"])
            if "before" in body:
                label_edits.put_before(project, self.user, label, body["before"])
            if body.get("retired", label.retired) != label.retired:
                switch = label_edits.retire if body["retired"] else label_edits.restore
                switch(project, self.user, label)
            return listed(self).get(pk=label_id)

    @operation("deleteLabel", status=204)
    def delete(self, label_id: int) -> None:
        """Delete a label and all under it. One that is in use can only be merged or retired."""
        label_edits.delete(self.project, self.user, listed(self).get(pk=label_id))


def _describe(route: ProjectRoute, label: Label, body: dict[str, Any]) -> None:
    words = (
        body.get(field, getattr(label, field)) for field in ("name", "description", "synonyms")
    )
    label_edits.describe(route.project, route.user, label, *words)


class Merge(ProjectRoute):
    @operation("mergeLabel", body=Merging, reply=LabelSerializer)
    def post(self, label_id: int, body: dict[str, Any]) -> Label:
        """Merge a label into another. That one gets its answers and children, and is the reply."""
        labels = listed(self)
        label_edits.merge(self.project, self.user, labels.get(pk=label_id), body["into"])
        return labels.get(pk=body["into"])


class Examples(ProjectRoute):
    parser_classes = [MultiPartParser]

    @operation("addExample", body=NewExample, reply=ExampleSerializer, status=201)
    def post(self, label_id: int, body: dict[str, Any]) -> Example:
        """Attach a picture that shows workers what the label means."""
        label = listed(self).get(pk=label_id)
        return label_edits.add_examples(self.project, self.user, label, [body["file"]])[0]


class OneExample(ProjectRoute):
    @operation("removeExample", status=204)
    def delete(self, example_id: int) -> None:
        """Remove an example picture."""
        example = Example.objects.get(label__taxonomy__field__project=self.project, pk=example_id)
        label_edits.remove_example(self.project, self.user, example)
