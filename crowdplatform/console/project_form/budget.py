"""Saying what a budget buys."""

from django.template.defaultfilters import pluralize

from crowdplatform.learning import readiness
from crowdplatform.projects.models import Project, Question

#: Enough to outvote a mistake where one is likely, which is the usual place to begin.
TYPICAL_ANSWERS = 3
#: Questions for each answer, as an example of where content predicts the labels well.
TYPICAL_LEARNT = 4


def what_it_buys(project: Project) -> str:
    left = project.budget - project.spent
    if left < 0:
        return f"That is less than the {project.spending(project.spent)} already spent."
    arms = len(project.compare) or 1
    answers = int(left // project.price) // arms
    buys = "This buys" if project.paid else "This allows"
    buys += f" {answers:,}{' more' if project.spent else ''} answer{pluralize(answers)}"
    buys += f" in each of {arms} arms" * (arms > 1)
    if project.match:
        return f"{buys}. People are asked only about the pairs of records that are in doubt."
    questions = project.question_total
    if project.gold_count:
        gold = Question.objects.visible(project).filter(role=Question.Role.GOLD)
        questions -= gold.filter(is_open=False).count()
    if not questions:
        if project.learn and not project.r_min and answers >= TYPICAL_ANSWERS:
            return (
                f"{buys}: for example, {TYPICAL_ANSWERS} each for "
                f"{_questions(answers // TYPICAL_ANSWERS)}, or enough to label "
                f"{answers * TYPICAL_LEARNT:,} if their content proves telling."
            )
        each = max(project.r_min, TYPICAL_ANSWERS)
        if enough := answers // each:
            return f"{buys}: for example, {each} each for {_questions(enough)}."
        return f"{buys}."
    each_gets = answers / questions
    shown = f"{each_gets:.2f}" if 0 < each_gets < 0.095 else f"{each_gets:,.1f}"
    text = f"{buys}: {shown} for each of the {_questions(questions)}."
    if answers < project.shortfall:
        needed = project.spending(project.spent + project.shortfall * project.price * arms)
        way_out = " Or set r_min to 0, and content decides the rest." if project.learn else ""
        return f"{text} That is too few for r_min, which takes a budget of {needed}.{way_out}"
    if project.learn and not project.r_min and project.budget < questions * project.price * arms:
        if project.pk and (reason := readiness.obstacle(project)):
            return f"{text} The rest would get no result, as the project cannot learn. {reason}"
        return (
            f"{text} People will answer those that teach most, and content will decide the rest. "
            "An audit tells you how well."
        )
    if project.settle_at is not None:
        return f"{text} Each stops costing once it settles, and the rest is kept for new ones."
    if project.r_max is not None and answers > project.r_max * questions:
        return f"{text} r_max will end the project with some of it unspent."
    return text


def _questions(count: int) -> str:
    return f"{count:,} question{pluralize(count)}"
