"""Saying what a budget buys."""

from django.template.defaultfilters import pluralize

from crowdplatform.projects.models import Project
from crowdplatform.projects.models.money import format_money

#: Enough to outvote a mistake where one is likely, which is the usual place to begin.
TYPICAL_ANSWERS = 3


def what_it_buys(project: Project) -> str:
    left = project.budget - project.spent
    if left < 0:
        return f"That is less than the {format_money(project.spent)} already spent."
    answers = int(left // project.price)
    buys = f"This buys {answers:,}{' more' if project.spent else ''} answer{pluralize(answers)}"
    questions = project.question_count - project.gold_count
    if not questions:
        each = max(project.r_min, TYPICAL_ANSWERS)
        if enough := answers // each:
            return f"{buys}: for example, {each} each for {_questions(enough)}."
        return f"{buys}."
    text = f"{buys}: {answers / questions:,.1f} for each of the {_questions(questions)}."
    if answers < project.shortfall:
        needed = format_money(project.spent + project.shortfall * project.price)
        return f"{text} That is too few for r_min, which takes a budget of {needed}."
    if project.r_max is not None and answers > project.r_max * questions:
        return f"{text} r_max will end the project with some of it unspent."
    return text


def _questions(count: int) -> str:
    return f"{count:,} question{pluralize(count)}"
