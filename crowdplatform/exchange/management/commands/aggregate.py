import io
from typing import Any

from crowdplatform.exchange.offline.command import OfflineCommand, result_columns, result_rows
from crowdplatform.exchange.offline.job import Job
from crowdplatform.exchange.offline.summary import describe, measure, on_content, shown
from crowdplatform.exchange.writers.text import write_csv


class Command(OfflineCommand):
    help = "Infers one result for each question from a file of answers, and prints them as CSV."

    def run(self, job: Job, options: dict[str, Any]) -> None:
        results = job.crowd.aggregate(options["method"])
        if options["json"]:
            agreement = {"krippendorff_alpha": job.crowd.field_task().agreement(job.crowd.answers)}
            self.print_json(describe(job, options["method"]) | measure(job, results) | agreement)
            return

        # The CSV is UTF-8 with its own line ends, whatever the terminal uses.
        if isinstance(self.stdout._out, io.TextIOWrapper):
            self.stdout.reconfigure(encoding="utf-8", newline="")
        for chunk in write_csv(result_columns(job, results), result_rows(job, results)):
            self.stdout.write(chunk.decode(), ending="")
        self.stdout.flush()
        if results.content:
            self.note(on_content(results))
        if job.truth:
            value = shown(results.score(job.truth))
            self.note(
                f"{job.crowd.kind.measure} on {len(job.truth):,} questions with truth: {value}"
            )
