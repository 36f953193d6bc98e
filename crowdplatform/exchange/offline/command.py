"""The options and the output that both commands have."""

import json
from argparse import ArgumentParser
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from assignment import METHODS, METRICS, InputError, Results, Task
from crowdplatform.exchange.offline.job import Job, read_job
from crowdplatform.exchange.offline.kinds import KINDS
from crowdplatform.exchange.readers.uploads.source import BadFile, Unclear
from crowdplatform.exchange.writers.text import write_csv

RESULT_COLUMNS = ("question", "label", "confidence", "answers")


class OfflineCommand(BaseCommand):
    requires_system_checks = []
    suppressed_base_arguments = {
        "--force-color",
        "--no-color",
        "--pythonpath",
        "--settings",
        "--traceback",
        "--verbosity",
        "--version",
    }

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("answers", metavar="ANSWERS", help="a file of question, worker, label[, confidence]")
        add("--json", action="store_true", help="print a summary as JSON instead")

        add = parser.add_argument_group("the model").add_argument
        add(
            "--kind",
            choices=KINDS,
            default="choice",
            help="what an answer is; one label by default",
        )
        add("--taxonomy", metavar="FILE", help="the labels; by default, those in the answers")
        add("--method", metavar="M", default="auto", help=choices_help(METHODS))
        add("--metric", metavar="M", default=Task.metric, help=choices_help(METRICS))
        add("--target-label", metavar="L", help="the label that F-score is about")
        for flag, letter, default, meaning in [
            ("--f-alpha", "A", Task.f_alpha, "the weight of precision in F-score"),
            ("--sigma", "S", Task.sigma, "how sure a result must be, for hit-rate and profull"),
            ("--beta", "B", Task.beta, "the share of a vote that mwk-plus passes down"),
        ]:
            add(flag, metavar=letter, type=float, default=default, help=f"{meaning} ({default})")
        add("--truth", metavar="FILE", help="true labels, which only score the results")
        add(
            "--predictions",
            metavar="FILE",
            action="append",
            default=[],
            help="a model's labels, as free evidence; repeat it for more models",
        )

        add = parser.add_argument_group(
            "the columns of ANSWERS, if the guess is wrong"
        ).add_argument
        add("--question-column", metavar="NAME", help="the column that names the question")
        add("--worker-column", metavar="NAME", help="the column that names the worker")
        add("--label-column", metavar="NAME", help="the column that holds the label")
        add("--field", metavar="NAME", help="the same, and in the truth and predictions too")
        add("--sheet", metavar="NAME", default="", help="the sheet to read, in a workbook")

        add = parser.add_argument_group("learning from content").add_argument
        add("--questions", metavar="FILE", help="a table or ZIP of the questions, to learn from")
        add(
            "--encoder",
            metavar="NAME",
            help="builtin, or a pretrained model's name or folder; by default, one that fits",
        )
        add("--vectors", metavar="FILE", help="your own vectors: an .npz with ids and vectors")

    def handle(self, **options: Any) -> None:
        try:
            job = read_job(options)
            for note in job.notes:
                self.note(note)
            self.run(job, options)
        except Unclear as error:
            raise CommandError(f"{error} Use --{error.role}-column.") from error
        except (BadFile, InputError) as error:
            raise CommandError(error) from error
        except BrokenPipeError:
            # The reader, `head` say, has all that it wants.
            raise SystemExit(0) from None
        except OSError as error:
            raise CommandError(f"{error.filename or 'Output'}: {error.strerror}.") from error

    def run(self, job: Job, options: dict[str, Any]) -> None:
        raise NotImplementedError

    def note(self, text: str) -> None:
        """Say something on stderr, so that stdout stays fit for a pipe."""
        self.stderr.write(text, style_func=str)

    def print_json(self, summary: dict[str, Any]) -> None:
        self.stdout.write(json.dumps(summary, indent=2))


def choices_help(registry: Iterable[str]) -> str:
    default, *others = registry
    return ", ".join([f"{default} (the default)", *others])


def result_columns(job: Job, results: Results) -> Sequence[str]:
    return [*RESULT_COLUMNS, *job.kind.extras, *["decided_by"] * bool(results.content)]


def result_rows(job: Job, results: Results) -> Iterable[Sequence[object]]:
    for question, result in results.items():
        row = question, job.kind.write(result.label), round(result.confidence, 6), result.answers
        origin = [results.decided_by(question)] if results.content else []
        yield *row, *job.kind.extra_cells(results, question), *origin


def save_csv(path: Path, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with path.open("wb") as file:
        file.writelines(write_csv(columns, rows))
