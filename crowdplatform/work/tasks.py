"""The background job that moves rounds on."""

from crowdplatform.background.jobs import register
from crowdplatform.projects import size
from crowdplatform.work.assigning import rounds

advance_round = register(rounds.JOB, rounds.advance, rounds.due, rows=size.rows)
