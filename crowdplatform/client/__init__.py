"""The Python client of the REST API. It needs `requests`, and pandas only for DataFrames."""

from crowdplatform.client.errors import ApiError, Error, ImportFailed, ModelStopped, Unreachable
from crowdplatform.client.models import Model
from crowdplatform.client.projects import Project
from crowdplatform.client.replies import Counts, Event, Hit, Import
from crowdplatform.client.site import Client
from crowdplatform.client.workers import Worker

__all__ = [
    "ApiError",
    "Client",
    "Counts",
    "Error",
    "Event",
    "Hit",
    "Import",
    "ImportFailed",
    "Model",
    "ModelStopped",
    "Project",
    "Unreachable",
    "Worker",
]
