"""The background jobs that refit projects and settle their questions."""

from crowdplatform.background.jobs import register
from crowdplatform.projects import size
from crowdplatform.results.arms import fitting as arms
from crowdplatform.results.feed import settling
from crowdplatform.results.refit import refitting

refit = register(refitting.JOB, refitting.refit, refitting.due, rows=size.rows)
refit_arms = register(arms.JOB, arms.refit, arms.due, rows=arms.rows)
settle = register("settle", settling.run, settling.due, rows=size.rows, rests=False)
