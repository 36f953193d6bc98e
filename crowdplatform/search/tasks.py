"""The background job that keeps searches quick."""

from crowdplatform.background.jobs import register
from crowdplatform.search import pages

index_text = register("index_text", pages.write_missing, pages.due, rows=pages.rows)
