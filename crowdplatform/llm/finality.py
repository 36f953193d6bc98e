"""Whether a project's results are still waiting for a model."""

from typing import Any

from crowdplatform.llm.models import ModelWorker
from crowdplatform.projects.models import Project


def has_more_to_come(project: Project, **signal: Any) -> bool:
    """Whether a running model has questions left, so that the results are not final yet."""
    running = project.model_workers.filter(state=ModelWorker.State.RUNNING)
    return running.exclude(done_at_revision=project.revision).exists()
