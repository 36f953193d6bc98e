"""Whether an upload holds questions, answers, gold or predictions, for the preview to offer."""

from contextlib import suppress
from dataclasses import replace

from crowdplatform.exchange.importing.plans import ImportPlan
from crowdplatform.exchange.models import Import
from crowdplatform.exchange.readers.answers import GoldReader, probability_columns
from crowdplatform.exchange.readers.formats import recognise
from crowdplatform.exchange.readers.mapping import columns
from crowdplatform.exchange.readers.mapping.identity import worker_column
from crowdplatform.exchange.readers.tables.table import Format, Layout, Table
from crowdplatform.exchange.readers.uploads.source import BadFile
from crowdplatform.projects.models import Project


def kinds_for(project: Project) -> list[Import.Kind]:
    """Return what can be imported into the project. One that matches makes its own questions."""
    own = Import.Kind.RECORDS if project.match else Import.Kind.QUESTIONS
    return [own, Import.Kind.ANSWERS, Import.Kind.GOLD, Import.Kind.PREDICTIONS]


def guess_kind(plan: ImportPlan) -> Import.Kind:
    if not plan.project.match:
        return _guess(plan)
    column = plan.plain_table.find("question", "questionid") if plan.bundle.table else ""
    names_pairs = column and plan.has_questions_named(set(plan.plain_table.first_cells(column)))
    kind = _guess(plan) if names_pairs else Import.Kind.RECORDS
    return kind if kind in kinds_for(plan.project) else Import.Kind.RECORDS


def _guess(plan: ImportPlan) -> Import.Kind:
    if not plan.bundle.table:
        return Import.Kind.QUESTIONS
    table, has_questions = plan.table, bool(plan.project.question_count)
    said = table.format
    if said.answers and (said.inputs or has_questions):
        return Import.Kind.ANSWERS if said.worker or said.author else Import.Kind.PREDICTIONS
    if has_questions and not said.tool:
        if worker_column(table) and _has_values(plan, table):
            return Import.Kind.ANSWERS
        if probability_columns(table) or table.find(*columns.PREDICTION, *columns.CONFIDENCE):
            return Import.Kind.PREDICTIONS
        with suppress(BadFile):
            gold = GoldReader(table, plan.wanted)
            is_all_gold = all(map(columns.is_gold, gold.fields.values()))
            is_known = plan.has_questions_named(
                {row.get(gold.question, "") for row in table.sample}
            )
            if (is_all_gold or is_known) and gold.mapping.keys() == set(table.columns):
                return Import.Kind.GOLD
    return Import.Kind.ANSWERS if _reads_as_answers(plan, table) else Import.Kind.QUESTIONS


def may_hold_answers(plan: ImportPlan) -> bool:
    """Whether a table of questions could also be read as having a column for each worker."""
    said = _as_answers(plan, plan.table)
    return bool(said and said.answers and said.layout is Layout.COLUMN_A_WORKER)


def _as_answers(plan: ImportPlan, table: Table) -> Format | None:
    try:
        return recognise(table, replace(plan.wanted, kind=Import.Kind.ANSWERS)).format
    except BadFile:
        return None


def _reads_as_answers(plan: ImportPlan, table: Table) -> bool:
    """Whether the table holds workers' answers.

    Columns of labels may also be facts about new questions. So a column for each worker counts only
    if the names of the columns say so, or the project already has the questions.
    """
    if not (said := _as_answers(plan, table)):
        return False
    if not said.answers or said.layout is not Layout.COLUMN_A_WORKER:
        return bool(said.answers and said.worker)
    words = {word for column in table.columns for word in columns.words(column)}
    ids = {row[said.question] for row in table.sample}
    return not words.isdisjoint((*columns.WORKER_WORDS, "comments")) or plan.has_questions_named(
        ids
    )


def _has_values(plan: ImportPlan, table: Table) -> bool:
    main = plan.wanted.fields[0]
    return any(
        columns.is_label(column)
        or columns.is_gold(column)
        or plan.wanted.is_named_field(column)
        or (main.has_names and table.share(column, main.accepts) >= 0.8)
        for column in table.columns
    )
