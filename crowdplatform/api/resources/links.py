"""Which person here an imported worker is."""

from typing import Any

from rest_framework import serializers

from crowdplatform.api.fields import Body, Text
from crowdplatform.api.routes import ProjectRoute, operation
from crowdplatform.projects.people import linking


class NewLink(Body):
    username = Text(
        max_length=200, help_text="Of a worker in this project, or of an account, which then joins."
    )


class Link(serializers.Serializer):
    worker = serializers.IntegerField(allow_null=True, help_text="The person's id in `workers/`.")
    username = serializers.CharField(allow_null=True, help_text="Their name in this project.")
    answered_twice = serializers.IntegerField(
        help_text="Questions that they have answered here too. Both answers count."
    )


class WorkerLink(ProjectRoute):
    @operation("getWorkerLink", reply=Link)
    def get(self, worker_id: int) -> dict[str, Any]:
        """The person to whom an imported worker is linked, if any."""
        return self._link(worker_id)

    @operation("linkWorker", body=NewLink, reply=Link)
    def put(self, worker_id: int, body: dict[str, Any]) -> dict[str, Any]:
        """Link an imported worker to a person. They are not asked what that worker answered."""
        linking.link(self.project.workers.get(pk=worker_id), self.user, body["username"])
        return self._link(worker_id)

    @operation("unlinkWorker", status=204)
    def delete(self, worker_id: int) -> None:
        """Take the link back. The person stays in the project."""
        linking.unlink(self.project.workers.get(pk=worker_id), self.user)

    def _link(self, worker_id: int) -> dict[str, Any]:
        imported = self.project.workers.get(pk=worker_id)
        return {
            "worker": imported.linked_to_id,
            "username": imported.linked_to,
            "answered_twice": linking.answered_twice(imported),
        }
