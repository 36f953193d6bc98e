"""The background jobs that delete unused media, propose pairs of records, and retell a feed."""

from crowdplatform.background.jobs import register
from crowdplatform.projects.fields import retelling
from crowdplatform.projects.questions import unused_media
from crowdplatform.projects.records import pairing

delete_unused_media = register("delete_unused_media", unused_media.delete_overdue, unused_media.due)
pair = register(pairing.JOB, pairing.run, pairing.due, rows=pairing.rows)
retell = register("retell", retelling.run, retelling.due, rows=retelling.rows)
