"""The background jobs that refit projects and settle their questions."""

from crowdplatform.background.jobs import register
from crowdplatform.projects import size
from crowdplatform.results.feed import settling
from crowdplatform.results.refit import refitting

refit = register(refitting.JOB, refitting.refit, refitting.due, rows=size.rows)
settle = register("settle", settling.run, settling.due, rows=size.rows, rests=False)
