"""A whole taxonomy at once, as a new project takes it."""

import re
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser

from crowdplatform.api.fields import Body, Text
from crowdplatform.api.routes import Route, operation
from crowdplatform.exchange.readers.labels.hierarchy import Entry, from_paths
from crowdplatform.exchange.readers.labels.label_paths import split_paths
from crowdplatform.exchange.readers.labels.taxonomy import read_labels
from crowdplatform.exchange.readers.tables.cells import clean
from crowdplatform.exchange.readers.uploads.source import BadRow, Source
from taxonomy import rules
from taxonomy.names import SEPARATOR, LabelNames, NewLabel


class DescribedLabel(Body):
    path = Text()
    description = Text(default="", allow_blank=True, max_length=rules.MAX_DESCRIPTION_LENGTH)
    synonyms = serializers.ListField(child=Text(), default=list, max_length=rules.MAX_SYNONYMS)


class NameOrDescribed(DescribedLabel):
    def to_internal_value(self, data: Any) -> Any:
        return super().to_internal_value(data if isinstance(data, dict) else {"path": data})


@extend_schema_field(
    {
        "type": "array",
        "items": {"oneOf": [{"type": "string"}, {"$ref": "#/components/schemas/DescribedLabel"}]},
        "description": "Names, or paths such as `Animal > Dog`. An ancestor need not be listed.",
        "example": ["Animal > Dog", "Animal > Cat", "Plant"],
    }
)
class Taxonomy(serializers.ListField):
    def __init__(self, **options: Any) -> None:
        super().__init__(child=NameOrDescribed(), **options)

    def to_internal_value(self, data: Any) -> list[NewLabel]:
        if isinstance(data, list):
            rules.check_size(len(data))
        # Only the exact separator counts, so that `A>B` and `>50` are names.
        labels = super().to_internal_value(data)
        paths = split_paths([label.pop("path") for label in labels], re.compile(SEPARATOR))
        entries = (
            Entry(index + 1, list(map(clean, path)), **label)
            for index, (path, label) in enumerate(zip(paths, labels, strict=True))
        )
        try:
            return from_paths(entries)
        except BadRow as fault:
            raise serializers.ValidationError({str(fault.row - 1): [fault.problem]}) from None


class TaxonomyFile(Body):
    file = serializers.FileField(help_text="A list, an outline, paths, or `label,parent`.")


class ReadLabels(serializers.Serializer):
    labels = DescribedLabel(many=True)


class Read(Route):
    parser_classes = [MultiPartParser]

    @operation("readTaxonomy", body=TaxonomyFile, reply=ReadLabels)
    def post(self, body: dict[str, Any]) -> dict[str, Any]:
        """Turn a taxonomy's file into the `labels` of a new project. Nothing is stored."""
        labels = read_labels(Source.from_upload(body["file"]))
        names = LabelNames([label.name for label in labels], [label.parent for label in labels])
        return {
            "labels": [
                {"path": path, "description": label.description, "synonyms": label.synonyms}
                for path, label in zip(names.paths, labels, strict=True)
            ]
        }
