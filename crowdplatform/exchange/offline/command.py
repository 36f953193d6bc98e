"""The options and the output of the commands that need no site."""

import io
import json
from argparse import ArgumentParser
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from assignment import METHODS, METRICS, InputError, Results, Task
from assignment.kinds import KINDS
from assignment.matching.pairing.recorded import MATCHES
from crowdplatform.exchange import value_cells
from crowdplatform.exchange.offline.job import Job, read_job
from crowdplatform.exchange.readers.tables.table import Layout
from crowdplatform.exchange.readers.uploads.source import BadFile
from crowdplatform.exchange.writers.text import write_csv

RESULT_COLUMNS = ("question", "label", "confidence", "answers")


class FileCommand(BaseCommand):
    """A command that works on files alone, with no site."""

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

    def handle(self, **options: Any) -> None:
        try:
            self.run_on_files(options)
        except BadFile as fault:
            advice = f" Use --{fault.choice.replace('_', '-')}." if fault.choice else ""
            raise CommandError(f"{fault}{advice}") from fault
        except InputError as error:
            raise CommandError(error) from error
        except BrokenPipeError:
            # The reader, `head` say, has all that it wants.
            raise SystemExit(0) from None
        except OSError as error:
            raise CommandError(f"{error.filename or 'Output'}: {error.strerror}.") from error

    def run_on_files(self, options: dict[str, Any]) -> None:
        raise NotImplementedError

    def note(self, text: str) -> None:
        """Say something on stderr, so that stdout stays fit for a pipe."""
        self.stderr.write(text, style_func=str)

    def print_json(self, summary: dict[str, Any]) -> None:
        self.stdout.write(json.dumps(summary, indent=2))

    def print_csv(self, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        # The CSV is UTF-8 with its own line ends, whatever the terminal uses.
        if isinstance(self.stdout._out, io.TextIOWrapper):
            self.stdout.reconfigure(encoding="utf-8", newline="")
        for chunk in write_csv(columns, rows):
            self.stdout.write(chunk.decode(), ending="")
        self.stdout.flush()


class OfflineCommand(FileCommand):
    """A command that reads a file of answers."""

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("answers", metavar="ANSWERS", help="a file of question, worker, label[, confidence]")
        add("--json", action="store_true", help="print a summary as JSON instead")

        add = parser.add_argument_group("the model").add_argument
        add(
            "--kind",
            choices=[name for name, kind in KINDS.items() if kind.is_inferred],
            default="choice",
            help="what an answer is; one label by default",
        )
        add(
            "--option",
            metavar="NAME=VALUE",
            action="append",
            default=[],
            help="an option of the kind, such as a rating's max=7; repeat it for more",
        )
        add("--taxonomy", metavar="FILE", help="the labels; by default, those in the answers")
        add("--method", metavar="M", default="auto", help=choices_help(METHODS))
        add("--metric", metavar="M", help=choices_help(METRICS))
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

        add = parser.add_argument_group("how to read ANSWERS, if the guess is wrong").add_argument
        add(
            "--layout",
            metavar="NAME",
            choices=list(map(str, Layout)),
            default="",
            help=", ".join(Layout),
        )
        add("--encoding", metavar="NAME", default="", help="of any file that is not Unicode")
        add("--question-column", metavar="NAME", help="what names the question: a column, or a,b")
        add("--worker-column", metavar="NAME", help="the column that names the worker")
        add("--label-column", metavar="NAME", help="the column that holds the label")
        add("--field", metavar="NAME", help="the same, and in the truth and predictions too")
        add("--sheet", metavar="NAME", default="", help="the sheet to read, in a workbook")

        add = parser.add_argument_group("matching records").add_argument
        add(
            "--match",
            choices=MATCHES,
            help="each of --questions shows two records: within one table, or between two",
        )
        add("--one-each", action="store_true", help="a record has at most one match")

        add = parser.add_argument_group("learning from content").add_argument
        add("--questions", metavar="FILE", help="a table or ZIP of the questions, to learn from")
        add(
            "--encoder",
            metavar="NAME",
            help="builtin, or a pretrained model's name or folder; by default, one that fits",
        )
        add("--vectors", metavar="FILE", help="your own vectors: an .npz with ids and vectors")

    def run_on_files(self, options: dict[str, Any]) -> None:
        job = read_job(options)
        for note in job.notes:
            self.note(note)
        self.run(job, options)

    def run(self, job: Job, options: dict[str, Any]) -> None:
        raise NotImplementedError


def choices_help(registry: Iterable[str]) -> str:
    default, *others = registry
    return ", ".join([f"{default} (the default)", *others])


def result_columns(job: Job, results: Results) -> Sequence[str]:
    return [
        *RESULT_COLUMNS,
        *job.crowd.kind.result_columns(),
        *["decided_by"] * bool(results.content),
    ]


def result_rows(job: Job, results: Results) -> Iterable[Sequence[object]]:
    labels, confidence, answers = results.columns()
    beliefs = results.fit.beliefs
    extras = [
        column(beliefs, beliefs.result) for column in job.crowd.kind.result_columns().values()
    ]
    origins = [map(results.decided_by, results)] if results.content else []
    cells = map(value_cells.write, labels), confidence.round(6).tolist(), answers.tolist()
    return zip(results, *cells, *extras, *origins, strict=True)


def save_csv(path: Path, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with path.open("wb") as file:
        file.writelines(write_csv(columns, rows))
