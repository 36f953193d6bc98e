"""The background job that deletes unused media."""

from crowdplatform.background.jobs import register
from crowdplatform.projects.questions import unused_media

delete_unused_media = register("delete_unused_media", unused_media.delete_overdue, unused_media.due)
