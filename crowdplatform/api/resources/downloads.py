from typing import Any

from django.http import StreamingHttpResponse
from rest_framework import exceptions, serializers

from crowdplatform.api.filters import FILTERS, Filters, selected
from crowdplatform.api.routes import ProjectRoute, operation
from crowdplatform.exchange import exports
from crowdplatform.projects.arms import lineup
from crowdplatform.results.refit.catching_up import catch_up

_NAMES = "|".join(exports.TABLES | exports.ARCHIVES)
PATTERN = rf"^(?P<table>{_NAMES})\.(?P<extension>{'|'.join(exports.CONTENT_TYPES)})$"
_MEDIA_TYPES = tuple(each.partition(";")[0] for each in exports.CONTENT_TYPES.values())


class DownloadQuery(Filters):
    distribution = serializers.BooleanField(
        default=False, help_text="Adds each label's probability to the results."
    )


class Download(ProjectRoute):
    @operation("download", query=DownloadQuery, files=_MEDIA_TYPES)
    def get(self, table: str, extension: str, query: dict[str, Any]) -> StreamingHttpResponse:
        """A table as a file, or as a ZIP the media, a training set or a data set to publish."""
        if not exports.exists(table, extension):
            raise exceptions.NotFound(f"There is no {table}.{extension}.")
        project = lineup.view_of(self.project, query.get("arm"))
        options = {"distribution": query["distribution"]}
        if "field" in query:
            options["field"] = self.field
        if query.keys() & FILTERS:
            catch_up(project)
            options["among"] = selected(project, self.field, query)
        return exports.response(project, table, extension, **options)
