"""Reading many questions in bounded memory, though each may hold megabytes."""

from collections.abc import Iterator

from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast, Length

from crowdplatform.projects.models import Question

PAGE_CHARACTERS = 10_000_000
_PAGE_QUESTIONS = 2500


def in_pages(questions: QuerySet[Question]) -> Iterator[QuerySet[Question]]:
    """Yield the questions a page at a time, in order of number.

    The database measures them first, so that long ones get short pages.
    """
    questions, last = questions.order_by("number"), -1
    sizes = questions.values_list("number", Length(Cast("data", TextField())))
    while measured := list(sizes.filter(number__gt=last)[:_PAGE_QUESTIONS]):
        characters = 0
        for number, size in measured:
            characters += size
            if characters >= PAGE_CHARACTERS or number == measured[-1][0]:
                yield questions.filter(number__gt=last, number__lte=number)
                last, characters = number, 0
