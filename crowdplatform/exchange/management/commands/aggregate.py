from typing import Any

from crowdplatform.exchange.offline.command import OfflineCommand, result_columns, result_rows
from crowdplatform.exchange.offline.job import Job
from crowdplatform.exchange.offline.summary import describe, measure, on_content, shown


class Command(OfflineCommand):
    help = "Infers one result for each question from a file of answers, and prints them as CSV."

    def run(self, job: Job, options: dict[str, Any]) -> None:
        results = job.crowd.aggregate(options["method"])
        if options["json"]:
            agreement = {"krippendorff_alpha": job.crowd.field_task().agreement(job.crowd.answers)}
            self.print_json(describe(job, options["method"]) | measure(job, results) | agreement)
            return

        self.print_csv(result_columns(job, results), result_rows(job, results))
        if results.content:
            self.note(on_content(results))
        if job.truth:
            value = shown(results.score(job.truth))
            self.note(
                f"{job.crowd.kind.measure} on {len(job.truth):,} questions with truth: {value}"
            )
