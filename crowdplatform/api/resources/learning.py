from typing import Any

from rest_framework import serializers
from rest_framework.parsers import MultiPartParser

from crowdplatform.api.fields import Body
from crowdplatform.api.routes import ProjectRoute, operation
from crowdplatform.exchange.readers.uploads.source import BadFile, Source
from crowdplatform.exchange.readers.vectors import read_vectors
from crowdplatform.learning import own_vectors, progress
from crowdplatform.projects.models import Project
from crowdplatform.results.refit import summary


class ContentTest(serializers.Serializer):
    is_used = serializers.BooleanField(help_text="False while content predicts too little.")
    tested = serializers.IntegerField(help_text="Answers that it predicted without seeing them.")
    agreement = serializers.FloatField(allow_null=True, help_text="The share that it got right.")
    chance = serializers.FloatField(allow_null=True, help_text="That of the commonest label.")


class Learning(serializers.Serializer):
    state = serializers.ChoiceField([state.value for state in progress.State])
    encoder = serializers.CharField(help_text="The one in use; empty until it is chosen.")
    revision = serializers.CharField(help_text="Of a pretrained model; else empty.")
    encoded = serializers.IntegerField(help_text="Questions that have a vector.")
    problem = serializers.CharField(help_text="What is wrong and what to do; else empty.")
    decided_by = serializers.DictField(
        child=serializers.IntegerField(), help_text="How many results came from where."
    )
    disputed = serializers.IntegerField(help_text="Where content disagrees with the crowd.")
    content = ContentTest(allow_null=True)


class NewVectors(Body):
    file = serializers.FileField(help_text="An `.npz` with the arrays `ids` and `vectors`.")


class ProjectLearning(ProjectRoute):
    @operation("getLearning", reply=Learning)
    def get(self) -> dict[str, Any]:
        """How far encoding has come, and what content has decided as of the latest refit."""
        return _learning(self.project)


class Vectors(ProjectRoute):
    parser_classes = [MultiPartParser]

    @operation("uploadVectors", body=NewVectors, reply=Learning, status=201)
    def post(self, body: dict[str, Any]) -> dict[str, Any]:
        """Learn from your own vectors, for all of the questions or for some more of them."""
        try:
            ids, vectors = read_vectors(Source.from_upload(body["file"]))
        except BadFile as fault:
            raise serializers.ValidationError({"file": str(fault)}) from fault
        return _learning(own_vectors.add(self.project, self.user, ids, vectors))


def _learning(project: Project) -> dict[str, Any]:
    return vars(summary.read(project)) | vars(progress.read(project))
