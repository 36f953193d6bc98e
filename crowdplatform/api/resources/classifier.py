from typing import Any

from django.http import StreamingHttpResponse
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from crowdplatform.api.fields import MAX_ROWS, Body, Name, Rows
from crowdplatform.api.resources.questions import QuestionData
from crowdplatform.api.resources.results import Chance, FieldResult
from crowdplatform.api.routes import ProjectRoute, operation
from crowdplatform.api.values import Value, by_field
from crowdplatform.classifier import freezing
from crowdplatform.classifier.items import BadItem
from crowdplatform.exchange.readers.tables.cells import content_id
from crowdplatform.exchange.writers import archive

#: A pretrained model takes seconds over this many on a CPU, and the request waits for it.
MOST_FOR_A_MODEL = 100


@extend_schema_field({"type": "array", "items": {"type": "number"}})
class Vector(serializers.Field):
    """The classifier checks it, since only that knows its length."""

    def to_internal_value(self, data: Any) -> Any:
        return data


class Item(Body):
    id = Name(default="", allow_blank=True, help_text="Your own; else made from the content.")
    data = QuestionData(  # type: ignore[assignment]
        default=dict, help_text="By column: text, or a picture as `data:image/jpeg;base64,…`."
    )
    vector = Vector(required=False, help_text="If the project learns from your own vectors.")


class Items(Rows):
    child = Item()
    advice = "or run `crowdplatform predict`"


class Predicted(serializers.Serializer):
    question = serializers.CharField()
    label = Value(allow_null=True, help_text="Null if the item shows nothing to read.")  # type: ignore[assignment]
    confidence = serializers.FloatField(allow_null=True)
    distribution = Chance(many=True)
    values = by_field(required=True, help_text="By field key; null for a field that is not learnt.")
    details = serializers.DictField(child=FieldResult(), help_text="For each field that is learnt.")


class PredictedList(serializers.Serializer):
    results = Predicted(many=True)
    version = serializers.CharField(help_text="The classifier's, as on its card.")

    def to_representation(self, instance: Any) -> Any:
        return instance  # It is plain JSON already, and checking each row takes most of the time.


class Predict(ProjectRoute):
    @operation("predict", body=Items, reply=PredictedList)
    def post(self, body: list[dict[str, Any]]) -> dict[str, Any]:
        """Label new items with what the project has learnt. Nothing is stored.

        It takes 10,000 at a time, or 100 where the encoder is a pretrained model.
        """
        classifier = freezing.current(self.project)
        most = MOST_FOR_A_MODEL if classifier.reader.is_pretrained else MAX_ROWS
        if len(body) > most:
            raise serializers.ValidationError(f"Send at most {most:,} at a time, {Items.advice}.")
        part = "vector" if classifier.reader.reads == "vectors" else "data"
        try:
            batches = list(classifier.batches([item.get(part) for item in body]))
        except BadItem as fault:
            raise serializers.ValidationError({str(fault.place): {part: fault.problem}}) from None
        results: list[dict[str, Any]] = []
        for size, columns in batches:
            for row, found in enumerate(classifier.predictions(size, columns)):
                item = body[len(results)]
                details = {
                    key: {"confidence": found.confidences[key]} | column.details(row)
                    for key, column in columns.items()
                }
                results.append(
                    {
                        "question": item["id"] or content_id(item["data"]),
                        "label": found.label,
                        "confidence": found.confidence,
                        "distribution": details.get(classifier.keys[0], {}).get("distribution", []),
                        "values": found.values,
                        "details": details,
                    }
                )
        return {"results": results, "version": classifier.card["version"]}


class Download(ProjectRoute):
    @operation("downloadClassifier", files=(archive.CONTENT_TYPE,))
    def get(self) -> StreamingHttpResponse:
        """The classifier as it now stands, frozen, for `crowdplatform predict` and the library."""
        return freezing.download(self.project)
