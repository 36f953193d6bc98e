"""From an upload's rows to staged rows, and from those to the import's outcome."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from django.core.exceptions import ValidationError

from crowdplatform.exchange.importing.plans import ImportPlan
from crowdplatform.exchange.importing.staging.answers import StagedAnswers
from crowdplatform.exchange.importing.staging.corrections import StagedCorrections
from crowdplatform.exchange.importing.staging.gold import StagedGold
from crowdplatform.exchange.importing.staging.matching import Matcher
from crowdplatform.exchange.importing.staging.media import StagedMedia
from crowdplatform.exchange.importing.staging.questions import PRESENT, StagedQuestions
from crowdplatform.exchange.importing.staging.stage import STEP, Stage
from crowdplatform.exchange.models import Footprint, Import
from crowdplatform.exchange.readers import limits
from crowdplatform.exchange.readers.answers import AnswerRow
from crowdplatform.exchange.readers.mapping.identity import own_id_column
from crowdplatform.exchange.readers.questions import QuestionRow, Role
from crowdplatform.exchange.readers.records import RecordRow
from crowdplatform.exchange.readers.tables.cells import content_id, quoted
from crowdplatform.exchange.readers.tables.frames import Frame
from crowdplatform.exchange.readers.uploads.source import BadFile
from crowdplatform.exchange.wording import about_files, counted
from crowdplatform.projects.models import Project, Question

#: Pictures take long, and progress is told once a step.
_MEDIA_STEP = 25
_IGNORED_LISTED = 200
_STEP_CHARACTERS = 10_000_000
R = TypeVar("R", QuestionRow, AnswerRow, RecordRow)


class Load:
    def __init__(
        self, plan: ImportPlan, stage: Stage, on_progress: Callable[[float], None]
    ) -> None:
        self.plan, self.stage, self.job = plan, stage, plan.job
        self._on_progress = on_progress
        hidden = {name: role is Role.HIDDEN for name, role in plan.roles.items()}
        skips = self.job.choices.get("skip_unreadable", False)
        self.media = StagedMedia(stage, plan.bundle, self.job.media_folder, skips)
        self.gold = StagedGold(stage)
        self.questions = StagedQuestions(stage, hidden, self.media, self.gold)
        self.corrections = StagedCorrections(stage)
        self.tally = self.questions.tally

    def stage_rows(self) -> None:
        plan = self.plan
        self.job.mapping = list(plan.mapping.items())
        if self.job.choices.get("layout"):  # It is remembered for files of just these columns.
            self.job.choices["columns"] = plan.plain_table.columns
        if self.job.kind == Import.Kind.QUESTIONS:
            matcher = Matcher(
                self.stage.project, plan.table.format.inputs if plan.is_export else ()
            )
            self._stage_questions(matcher, until=1)
        else:
            reader = plan.reader
            answers = reader.read()
            self._check_workers(answers)
            matcher = Matcher(self.stage.project, reader.content)
            if plan.is_export:
                self._stage_questions(matcher, until=0.5)
            self._stage_answers(reader.rows(answers), matcher, start=0.5 if plan.is_export else 0)
        if not self._has_read_any:
            problem = f"{self.job.name}: There are no {counted(0, self.job.kind)[2:]} in it."
            raise BadFile(" ".join([problem, *plan.notes]))

    def publish(self, project: Project) -> None:
        """Make the staged rows visible, and fill in the import's outcome.

        The caller must be inside a step, and must save the import.
        """
        job, stage, corrected = self.job, self.stage, self.corrections.changes
        message = f"Imported {counted(self.tally.added, job.kind)} from “{job.name}”."
        stage.publish(project, job.actor, message, counts_later=True)
        self.corrections.publish(project, job.actor, job.kind)
        made_gold = []
        if self.gold.tally.added:
            if job.actor is None:
                raise ValidationError("The account that began this import has been deleted.")
            made_gold = self.gold.publish(project, job.actor)
        has_rows = stage.new_questions or stage.answer_count
        if has_rows or corrected or made_gold:
            Footprint.objects.create(
                job=job,
                batch=project.last_batch if has_rows else 0,
                first_question=stage.project.question_count,
                question_count=stage.new_questions,
                last_answer=project.last_answer,
                columns=list(stage.columns),
                answered_fields=sorted(stage.answered_fields),
                known=made_gold,
                answers=corrected,
            )
        job.added, job.skipped = self.tally.added, self.tally.skipped
        job.notes = [*self._notes(), *self.tally.notes, *self.media.notes, *self.plan.notes]
        unused = [(path, "no row of the table names it") for path in self.plan.links.unused]
        ignored = [*self.media.unreadable.items(), *self.plan.bundle.ignored, *unused]
        job.ignored, job.ignored_count = ignored[:_IGNORED_LISTED], len(ignored)

    @property
    def _has_read_any(self) -> bool:
        return bool(self.tally.added or self.tally.skipped or self.corrections.replaced)

    def _notes(self) -> Iterator[str]:
        """Yield notes on what was changed besides the rows that were added."""
        questions, gold = self.questions, self.gold
        if questions.gold:
            yield f"{counted(questions.gold, 'questions')} had a gold label."
        if questions.tally is not self.tally and questions.tally.added:
            yield f"{counted(questions.tally.added, 'questions')} came with them."
        if gold.tally is not self.tally:
            if gold.tally.added and self.job.kind == Import.Kind.QUESTIONS:
                yield f"{counted(gold.tally.added, 'questions')} already there became gold."
            elif gold.tally.added:
                yield f"{counted(gold.tally.added, 'answers')} marked as ground truth became gold."
            yield from (f"Of the gold labels, {note}" for note in gold.tally.notes)
        if gold.replaced:
            yield f"{counted(gold.replaced, 'gold')} replaced what you had decided before."
        if corrected := self.corrections.replaced:
            yield f"{counted(corrected, self.job.kind)} replaced what an earlier import gave."
        if questions.namesakes:
            yield about_files(
                questions.namesakes,
                "An earlier, different file has the same name, so the id has a suffix.",
            )

    def _check_workers(self, answers: Frame) -> None:
        """Refuse too many new workers before any is staged."""
        if len(names := answers["worker"].values) > limits.WORKERS:
            present = set(self.stage.project.workers.values_list("name", flat=True))
            if sum(name not in present for name, _ in names) > limits.WORKERS:
                column = quoted(self.plan.reader.worker or self.plan.reader.model)
                raise self.plan.table.source.fault(
                    f"There are more than {limits.WORKERS:,} workers. Is {column} their column?"
                )

    def _stage_answers(self, rows: Iterable[AnswerRow], matcher: Matcher, start: float) -> None:
        is_gold, answers = self.job.kind == Import.Kind.GOLD, StagedAnswers(self.stage, matcher)
        self.tally, self.corrections = (
            (self.gold if is_gold else answers).tally,
            answers.corrections,
        )
        for step in self._steps(rows, STEP, start, 1):
            if not is_gold:
                answers.add(step)
            if truths := [row for row in step if is_gold or row.is_truth]:
                self.gold.add(truths, matcher)
        if self._has_read_any:
            self.tally.reasons += self.plan.reader.left_out

    def _stage_questions(self, matcher: Matcher, until: float) -> None:
        size = _MEDIA_STEP if self.plan.bundle.media else STEP
        for step in self._steps(self.plan.questions(), size, 0, until):
            self.questions.add(self._unmet(step, matcher) if self.plan.is_export else step)

    def _unmet(self, rows: list[QuestionRow], matcher: Matcher) -> list[QuestionRow]:
        """Return the rows whose questions have not been met yet, each with its id here.

        An export lists a question once for each answer, under the other tool's id.
        """
        is_own_id = own_id_column(self.plan.table)
        same_ids = Question.objects.visible(matcher.project).filter(name__in=[r.id for r in rows])
        taken = set(same_ids.values_list("name", flat=True))
        if is_own_id:
            self.questions.check_pictures(rows)
        unmet = []
        for row in rows:
            if row.key in matcher.aliases:
                continue
            if row.id and is_own_id:
                name = row.id
            elif found := matcher.by_content(row.data, preferred=row.id):
                matcher.aliases[row.key] = found
                self.questions.tally.reasons[PRESENT] += 1
                continue
            else:
                name = row.id if row.id and row.id not in taken else content_id(row.data)
            matcher.aliases[row.key] = name
            unmet.append(row._replace(id=name))
        return unmet

    def _steps(self, rows: Iterable[R], size: int, start: float, end: float) -> Iterator[list[R]]:
        bundle = self.plan.bundle
        length = self.plan.table.length if bundle.table else len(bundle.media)
        for step in in_bounded_steps(rows, size):
            self._on_progress(start + (end - start) * min(step[-1].row / max(length, 1), 1))
            yield step


def in_bounded_steps(rows: Iterable[R], size: int) -> Iterator[list[R]]:
    """Yield the rows in steps of at most `size`.

    A step of very long rows is cut short, so that memory does not depend on the cells.
    """
    step: list[R] = []
    characters = 0
    for row in rows:
        step.append(row)
        characters += sum(map(len, row.data.values())) if row.data else 0
        if len(step) == size or characters > _STEP_CHARACTERS:
            yield step
            step, characters = [], 0
    if step:
        yield step
