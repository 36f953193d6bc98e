from argparse import ArgumentParser
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import chain, islice, tee
from typing import Any

from crowdplatform.classifier import Classifier
from crowdplatform.classifier.fields import Column
from crowdplatform.classifier.items import BadItem
from crowdplatform.exchange import value_cells
from crowdplatform.exchange.offline.command import RESULT_COLUMNS, FileCommand
from crowdplatform.exchange.readers.formats import recognise
from crowdplatform.exchange.readers.mapping.wanted import Wanted
from crowdplatform.exchange.readers.media.linking import MediaLinks
from crowdplatform.exchange.readers.questions import QuestionReader, Role, guess_roles
from crowdplatform.exchange.readers.tables.cells import content_id, listing, quoted
from crowdplatform.exchange.readers.tables.table import Table
from crowdplatform.exchange.readers.uploads.bundle import open_bundle
from crowdplatform.exchange.readers.uploads.source import Source
from crowdplatform.exchange.readers.vectors import read_vectors

#: A question's id, and the item that the classifier reads.
Named = tuple[str, Any]


class Command(FileCommand):
    help = "Labels a file of questions with a project's classifier, and prints the results as CSV."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("classifier", metavar="CLASSIFIER", help="a project's classifier.zip")
        add(
            "questions",
            metavar="QUESTIONS",
            help="a table, a ZIP of pictures, or for a classifier of your own vectors an .npz",
        )
        add("--encoding", metavar="NAME", default="", help="of a table that is not Unicode")
        add(
            "--encoder",
            metavar="NAME",
            help="its pretrained model's name or folder, if that is not one of the usual ones",
        )

    def run_on_files(self, options: dict[str, Any]) -> None:
        classifier = Classifier.load(options["classifier"], encoder=options["encoder"])
        source = Source.from_path(options["questions"], options["encoding"])
        with ExitStack() as files:
            rows = _rows(classifier, self._questions(classifier, source, files), source)
            # Whatever is wrong with the file's start is said before anything is printed.
            if not (first := list(islice(rows, 1))):
                raise source.fault("There are no questions in it.")
            self.print_csv(_columns(classifier), chain(first, rows))

    def _questions(
        self, classifier: Classifier, source: Source, files: ExitStack
    ) -> Iterator[Named]:
        reads, wanted = classifier.reader.reads, classifier.reader.columns
        if reads == "vectors":
            yield from zip(*read_vectors(source), strict=True)
            return
        bundle = files.enter_context(open_bundle([source]))
        links = MediaLinks(bundle)
        if not bundle.table:
            if reads == "text":
                raise source.fault(
                    f"The classifier reads text: give a table with {listing(wanted)}."
                )
            for row in links.one_question_each():
                yield row.id, {wanted[0]: bundle.media[row.id]}
            return
        table = recognise(bundle.table, Wanted())
        roles = guess_roles(table)
        columns = self._matched(table, roles, wanted)
        reader = QuestionReader(table, roles | dict.fromkeys(columns.values(), Role.SHOWN))
        with table.source.naming_rows():
            for row in links.linked(reader.__iter__, list(columns.values())):
                pictures = row.media if reads == "pictures" else ()
                cells = row.data | {name: bundle.media[row.data[name]] for name in pictures}
                item = {own: cells[theirs] for own, theirs in columns.items()}
                yield row.id or content_id(row.data), item

    def _matched(self, table: Table, roles: dict[str, Role], wanted: list[str]) -> dict[str, str]:
        """Return the table's column for each one that the classifier reads."""
        by_name = {name.casefold(): name for name in roles}
        found = {own: by_name[own.casefold()] for own in wanted if own.casefold() in by_name}
        shown = [name for name, role in roles.items() if role is Role.SHOWN]
        if not found and len(wanted) == len(shown) == 1:
            self.note(f"{table.source.name}: {quoted(shown[0])} is read as {quoted(wanted[0])}.")
            return {wanted[0]: shown[0]}
        if missing := [own for own in wanted if own not in found]:
            raise table.source.fault(
                f"The classifier reads {listing(missing)}, and the columns here are "
                f"{listing(roles)}. Give them the names that they had in the project."
            )
        return found


def _columns(classifier: Classifier) -> list[str]:
    """Return the columns of `aggregate`, and then each further field's."""
    main, *others = classifier.keys
    fields = classifier.fields
    columns = [*RESULT_COLUMNS, *(fields[main].kind.result_columns() if main in fields else ())]
    columns.append("decided_by")
    for key in filter(fields.__contains__, others):
        name = f"values.{key}" if key in columns else key
        figures = "confidence", *fields[key].kind.result_columns()
        columns += [name, *(f"{name}.{figure}" for figure in figures)]
    return columns


def _rows(
    classifier: Classifier, named: Iterable[Named], source: Source
) -> Iterator[Sequence[Any]]:
    for_ids, for_items = tee(named)
    done, (main, *others) = 0, classifier.keys
    try:
        for size, columns in classifier.batches(item for _, item in for_items):
            ids = [name for name, _ in islice(for_ids, size)]
            label, confidence, *extras = (
                _cells(columns[main]) if main in columns else [[None] * size] * 2
            )
            decided_by = [None if each is None else "content" for each in confidence]
            further = [cells for key in others if key in columns for cells in _cells(columns[key])]
            table = ids, label, confidence, [0] * size, *extras, decided_by, *further
            yield from zip(*table, strict=True)
            done += size
    except BadItem as fault:
        name, _ = next(islice(for_ids, fault.place - done, None))
        raise source.fault(f"Question {quoted(name)}: {fault.problem}") from None


def _cells(column: Column) -> list[list[Any]]:
    """Return a field's values, their confidences, and the kind's own columns."""
    beliefs = column.beliefs
    extras = [each(beliefs, beliefs.result) for each in column.kind.result_columns().values()]
    values = list(map(value_cells.write, column.values()))
    return [values, column.confidences(), *map(column.where_known, extras)]
