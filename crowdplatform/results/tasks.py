"""The background jobs that refit projects, settle their questions and carry out bulk edits."""

from crowdplatform.background.jobs import register
from crowdplatform.projects import size
from crowdplatform.results import bulk_edits
from crowdplatform.results.arms import fitting as arms
from crowdplatform.results.feed import settling
from crowdplatform.results.refit import refitting

refit = register(refitting.JOB, refitting.refit, refitting.due, rows=size.rows)
refit_arms = register(arms.JOB, arms.refit, arms.due, rows=arms.rows)
settle = register("settle", settling.run, settling.due, rows=size.rows, rests=False)
bulk_edit = register(
    "bulk_edit", bulk_edits.run, bulk_edits.due, rows=lambda edit: edit.selected, rests=False
)
