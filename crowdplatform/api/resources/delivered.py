from rest_framework import serializers

from crowdplatform.api.routes import ProjectRoute, operation
from crowdplatform.projects.models import Project
from crowdplatform.results.delivered import recording
from crowdplatform.results.refit.catching_up import catch_up


class Delivered(serializers.Serializer):
    delivered_at = serializers.DateTimeField(allow_null=True, help_text="Null if none is held.")
    outdated = serializers.IntegerField(help_text="The results that an update would change.")


class DeliveredResults(ProjectRoute):
    @operation("getDelivered", reply=Delivered)
    def get(self) -> recording.Status:
        """Whether results are held as they were delivered, and how many an update would change."""
        catch_up(self.project)
        return recording.status(self.project)

    @operation("keepResults", reply=Delivered)
    def post(self) -> recording.Status:
        """Hold the results as they stand. Fetching a finished project's does that anyway."""
        recording.keep(self.project, self.user)
        catch_up(project := Project.objects.get(pk=self.project.pk))
        return recording.status(project)


class Update(ProjectRoute):
    @operation("updateResults", status=204)
    def post(self) -> None:
        """Bring delivered results up to date with all that the project has learnt since."""
        recording.update(self.project, self.user)
