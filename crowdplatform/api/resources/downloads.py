from typing import Any

from django.http import StreamingHttpResponse
from rest_framework import serializers

from crowdplatform.api.routes import ProjectRoute, operation
from crowdplatform.exchange import exports
from crowdplatform.exchange.writers import FORMATS

PATTERN = rf"^(?P<table>{'|'.join(exports.TABLES)})\.(?P<extension>{'|'.join(FORMATS)})$"
_MEDIA_TYPES = tuple(format.content_type.partition(";")[0] for format in FORMATS.values())


class DownloadQuery(serializers.Serializer):
    distribution = serializers.BooleanField(
        default=False, help_text="Adds each label's probability to the results."
    )


class Download(ProjectRoute):
    @operation("download", query=DownloadQuery, files=_MEDIA_TYPES)
    def get(self, table: str, extension: str, query: dict[str, Any]) -> StreamingHttpResponse:
        """Results, raw answers or workers as a file. It is streamed, and covers every answer."""
        return exports.response(self.project, table, extension, **query)
